#include "config/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/quantity.hpp"
#include "core/categories/name.hpp"
#include "core/error.hpp"
#include "core/location.hpp"
#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

// A smaller budget must be a typing mistake, such as 2MB for 2GB, and pruning to it would destroy nearly all
// lessons.
constexpr std::int64_t kSmallestBudget = 4 << 20;
constexpr std::int64_t kMostMilterConnections = 1'000'000;
constexpr std::int64_t kLargestImport = 1'000'000;

// A tag that the filter does not know for one would be learnt from the Junk folder as a sign of spam.
void require_subject_tag(const std::string& tag) {
  const bool plain = std::ranges::all_of(tag, [](char c) { return c >= ' ' && c <= '~'; });
  if (plain && untagged_subject(parse_headers("Subject: " + tag + " text\n\n")) == "text") return;
  throw Error(Fault::config,
              fmt::format("expected a tag such as \"[SPAM]\" or \"***SPAM***\", not \"{}\"", tag));
}

Setting tag_setting(std::string_view key, std::string& member, std::string_view help) {
  Setting setting = text_setting(key, member, help);
  setting.type = "text or off";
  setting.take = [&member](const std::string&, const std::string& text) {
    member = ascii::equals(text, "off") ? "" : ascii::trim(text);
    if (!member.empty()) require_subject_tag(member);
  };
  return setting;
}

// The text of the URL stays out of the error: it may hold a password.
void require_imap_url(const std::string& url) {
  const auto parts = split(url, "/");
  if (url.find('@') != std::string::npos) {
    throw Error(Fault::config, "the login goes in feedback.imap.user and feedback.imap.password_file");
  }
  if (parts.size() != 2 || (ascii::lower(parts[0]) != "imaps:" && ascii::lower(parts[0]) != "imap:")) {
    throw Error(Fault::config, "expected imaps://HOST or imap://HOST, with :PORT if need be");
  }
}

std::optional<SocketAddress> parse_web_address(const std::string& text) {
  const std::string word = ascii::lower(text);
  if (word == "off" || word == "false" || word == "no") return std::nullopt;
  const auto refusal = [&] {
    return Error(Fault::config, "expected HOST:PORT, PORT or off, not \"" + text + "\"");
  };
  if (word.find('/') != std::string::npos) throw refusal();
  try {
    return parse_socket_address(word.starts_with("inet:") || word.starts_with("inet6:") ? text
                                                                                        : "inet:" + text);
  } catch (const Error&) {
    throw refusal();
  }
}

Setting report_addresses_setting(std::string_view key, std::vector<std::string>& member,
                                 const ReportSettings& reports, std::string_view help) {
  Setting setting = list_setting(key, member, help);
  setting.take = [&member, &reports](const std::string&, const std::string& text) {
    if (addresses_in(text) != std::vector{ascii::lower(text)} || text.starts_with('@') ||
        text.find('+') != std::string::npos) {
      throw Error(Fault::config, "expected an address without a +tag, not \"" + text + "\"");
    }
    if (reports.label_for(text)) throw Error(Fault::config, text + " is a report address already");
    member.push_back(owner_named(text));
  };
  return setting;
}

void require_bare_host_name(const std::string& name) {
  const auto is_allowed = [](char c) { return ascii::is_alnum(c) || c == '.' || c == '-' || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_allowed)) {
    throw Error(Fault::config, "expected a host name without scheme or port, not \"" + name + "\"");
  }
}

}  // namespace

std::vector<Setting> settings_table(Settings& settings) {
  return {
      as_path(text_setting("database", settings.database, "An SQLite file, or a postgresql:// URL.")),
      as_path(text_setting("state_folder", settings.state_folder,
                           "Where this host keeps its control socket and other files of its own. Unless set: "
                           "beside an SQLite database, or else /var/lib/thresher.")),
      size_setting(
          "size_budget", settings.size_budget, kSmallestBudget,
          "The most that the database may take. Past it, old history and the least needed lessons go."),
      choice_setting("classifier", settings.classifier, {"perceptron", "bayes"},
                     "Naive Bayes with a perceptron on top, or naive Bayes alone."),
      odds_setting("thresholds.bad", settings.policy.thresholds.bad,
                   "Mail is spam when it is this many times likelier to be spam than not."),
      odds_setting("thresholds.good", settings.policy.thresholds.good,
                   "Mail is ham when it is this many times likelier to be good than spam. Mail between the "
                   "thresholds is unsure, and is delivered normally.",
                   Label::ham),
      {.key = "recipients",
       .help =
           "Policies for single addresses, or for domains with their subdomains. Each can set `thresholds`, "
           "`reject_above`, `quarantine_above`, `subject_tag`, and `filter: off`.",
       .type = "map of policies",
       .value = "{}",
       .shape = Setting::Shape::policies},
      text_setting(
          "authserv_id", settings.authserv_id,
          "The name that your own server writes in Authentication-Results. Only those results count; "
          "unless set, none do. Set it only if the milter that writes them also removes forged ones."),
      networks_setting("relays", settings.relays,
                       "The gateways, backup MXs and forwarders that take in your mail and pass it on. The "
                       "client that counts is the one before them. Private addresses need no entry."),
      odds_setting("categories.threshold", settings.category_thresholds.usual,
                   "Mail gets a category that is this many times likelier than the next; else \"unknown\"."),
      map_setting("categories.thresholds", "map of odds", "The same for single categories, by name.",
                  [&settings](const std::string& name, const std::string& odds) {
                    require_category_name(name);
                    settings.category_thresholds.by_name[ascii::lower(name)] = parse_odds(odds);
                  }),
      duration_setting("history.keep", settings.keep_history,
                       "How long each scanned message's sender, subject, verdict and features are kept, for "
                       "`history` and for learning by id."),
      duration_setting(
          "sent.keep", settings.keep_sent,
          "How long the people whom a user has written to are remembered, so that their mail is not marked."),
      as_path(text_setting("users.aliases", settings.aliases_file,
                           "A file that maps addresses to the users whose mail they receive.")),

      text_setting(
          "milter.listen", settings.milter.listen,
          "Where the mail server reaches the filter: unix:PATH, inet:PORT (loopback) or inet:PORT@HOST. A "
          "socket from systemd takes its place.",
          parse_socket_address),
      text_setting("milter.socket_group", settings.milter.socket_group,
                   "The group that may use the Unix socket. Unless set: postfix, if there is such a group."),
      choice_setting("milter.engine", settings.milter.engine, {"asio", "libmilter"},
                     "What speaks the protocol: the fast engine, or Sendmail's reference library."),
      networks_setting(
          "milter.skip_networks", settings.milter.skip_networks,
          "Mail from these networks, such as 192.0.2.0/24, is left untouched, as authenticated mail is."),
      optional_odds_setting("milter.reject_above", settings.policy.reject_above,
                            "Spam with higher odds than this is refused with a 550 reply. It cannot be below "
                            "`thresholds.bad`."),
      optional_odds_setting(
          "milter.quarantine_above", settings.policy.quarantine_above,
          "Spam with higher odds than this is held in the mail server's queue. 1 holds all spam."),
      tag_setting("milter.subject_tag", settings.policy.subject_tag,
                  "Put before the subject of spam: \"[SPAM]\" or \"***SPAM***\". It breaks DKIM signatures."),
      switch_setting("milter.trial", settings.milter.trial,
                     "Run beside another filter: write only X-Thresher, and mark, hold and refuse nothing."),
      switch_setting("milter.x_spam", settings.milter.x_spam, "Also mark spam with `X-Spam: Yes`."),
      switch_setting("milter.x_spam_level", settings.milter.x_spam_level,
                     "Also write X-Spam-Level, with a star for each point of the score."),
      count_setting("milter.max_connections", settings.milter.max_connections, 1, kMostMilterConnections,
                    "Connections beyond this many are closed at once."),
      duration_setting(
          "milter.idle_timeout", settings.milter.idle_timeout,
          "A silent connection is closed after this long. The mail server is silent while a sender "
          "uploads a message."),

      as_path(list_setting("feedback.maildirs", settings.feedback.maildirs,
                           "Users' Maildirs to learn from, with wildcards: /var/vmail/*/*/Maildir.")),
      text_setting("feedback.imap.url", settings.feedback.imap.url,
                   "An IMAP server to learn from: imaps://HOST, or imap://HOST for STARTTLS. Only a server "
                   "on the loopback address may go without TLS.",
                   require_imap_url),
      text_setting("feedback.imap.user", settings.feedback.imap.user,
                   "The account's login, or a master user's."),
      as_path(
          text_setting("feedback.imap.password_file", settings.feedback.imap.password_file,
                       "A file that holds its password. Unless set: the systemd credential imap-password.")),
      as_path(text_setting("feedback.imap.users_file", settings.feedback.imap.users_file,
                           "For a master user: a file that lists the logins to learn from, one a line.")),
      as_path(text_setting("feedback.imap.ca_file", settings.feedback.imap.ca_file,
                           "Certificates to trust in place of the system's.")),
      as_path(text_setting("feedback.hook_queue", settings.feedback.hook_queue,
                           "The folder in which `thresher hook` queues mail, usually /var/spool/thresher.")),
      list_setting("feedback.junk_folders", settings.feedback.folders.junk,
                   "More names for Junk, beside the usual ones."),
      list_setting("feedback.not_junk_folders", settings.feedback.folders.not_junk,
                   "More names for Not junk."),
      list_setting("feedback.ignored_folders", settings.feedback.folders.ignored,
                   "More names for Trash, Sent, Drafts and other folders that teach nothing."),
      map_setting("feedback.categories", "map",
                  "Folders whose mail teaches a category, as lines of the form \"folder: category\".",
                  [&settings](const std::string& folder, const std::string& category) {
                    require_category_name(category);
                    settings.feedback.folders.categories[folder] = category;
                  }),
      duration_setting("feedback.kept_for", settings.feedback.kept_for,
                       "Mail that a user has read and kept for this long is learnt as ham. In a trial, mail "
                       "that the other filter put into Junk is learnt as spam after as long."),
      count_setting("feedback.import", settings.feedback.import, 0, kLargestImport,
                    "The most existing messages to learn at the first start, shared among the mailboxes."),

      report_addresses_setting("reports.spam", settings.reports.spam, settings.reports,
                               "The addresses to which users forward spam that got through."),
      report_addresses_setting("reports.not_spam", settings.reports.ham, settings.reports,
                               "The addresses to which users forward good mail that was marked."),
      networks_setting(
          "reports.networks", settings.reports.networks,
          "Hosts whose reports need no login, such as an Exchange server. Their From is believed, "
          "so name none that passes on mail from outside."),

      text_setting("web.listen", settings.web.listen,
                   "Where the web page, its API, /metrics and /healthz are served: HOST:PORT, or off. There "
                   "is no TLS, so keep it on loopback and reach it through SSH or a proxy.",
                   parse_web_address),
      list_setting("web.hosts", settings.web.hosts,
                   "The host names by which browsers and Prometheus reach the web server, beside localhost "
                   "and IP addresses. Requests for other names are refused, against DNS rebinding.",
                   require_bare_host_name),
      as_path(text_setting("web.token_file", settings.web.token_file,
                           "A file that holds a lasting token, for scripts on other hosts. Unless set, the "
                           "daemon makes a new token at every start."))};
}

std::vector<Setting> policy_table(Policy& policy) {
  return {switch_setting("filter", policy.filter, {}),
          odds_setting("thresholds.bad", policy.thresholds.bad, {}),
          odds_setting("thresholds.good", policy.thresholds.good, {}, Label::ham),
          optional_odds_setting("reject_above", policy.reject_above, {}),
          optional_odds_setting("quarantine_above", policy.quarantine_above, {}),
          tag_setting("subject_tag", policy.subject_tag, {})};
}

std::optional<SocketAddress> WebSettings::address() const {
  return parse_web_address(listen);
}

std::string state_file(const Settings& settings, std::string_view name) {
  if (!settings.state_folder.empty()) return settings.state_folder + "/" + std::string(name);
  if (is_postgres_url(settings.database)) return std::string(kDefaultStateFolder) + "/" + std::string(name);
  return settings.database + "." + std::string(name);
}

}  // namespace thresher
