#include "cli/doctor/checks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/split.hpp"
#include "service/history/trial.hpp"

namespace thresher {
namespace {

constexpr const char* kSpamAssassinConfig = "/etc/spamassassin/local.cf";

struct KnownFilter {
  std::string_view name;
  std::string_view word;  ///< In its usual socket or service name.
  std::string_view port;
};

constexpr std::array kKnownFilters{
    KnownFilter{"Amavis", "amavis", ":10024"},   KnownFilter{"rspamd", "rspamd", ":11332"},
    KnownFilter{"SpamAssassin", "spamass", ""},  KnownFilter{"SpamAssassin", "spampd", ""},
    KnownFilter{"MIMEDefang", "mimedefang", ""}, KnownFilter{"bogofilter", "bogo", ""},
    KnownFilter{"DSPAM", "dspam", ""},           KnownFilter{"A spam filter", "spam", ""}};

bool reads_mailboxes(const FeedbackSettings& feedback) {
  return !feedback.maildirs.empty() || !feedback.imap.url.empty();
}

// Unless it is told otherwise, SpamAssassin replaces spam with a report that encloses it.
bool spamassassin_wraps_spam() {
  std::ifstream config(kSpamAssassinConfig);
  bool wraps = true;
  for (std::string line; std::getline(config, line);) {
    const auto words = split(line, " \t\r");
    if (words.size() >= 2 && words[0] == "report_safe") wraps = words[1] != "0";
  }
  return wraps;
}

Finding place_in_trial(const Installation& installation, const std::string& filter, Place place) {
  if (place == Place::before_thresher && filter.starts_with("SpamAssassin") && spamassassin_wraps_spam()) {
    return {"filters",
            Severity::warning,
            filter + " runs before Thresher, which then judges and learns its reports in place of the spam",
            {fmt::format("# List Thresher before it, or set report_safe 0 in {}.", kSpamAssassinConfig)}};
  }
  if (place == Place::before_thresher)
    return {"filters", Severity::ok, filter + " runs before Thresher, so the milter sees its verdicts"};
  if (reads_mailboxes(installation.settings.feedback))
    return {"filters", Severity::ok,
            filter + " runs after Thresher, so its verdicts are read from mailboxes"};
  return {"filters",
          Severity::warning,
          filter + " runs after Thresher, and no mailbox is read, so its verdicts are never seen",
          {installation.advice_to_set("feedback.maildirs or feedback.imap."),
           "# If that filter is a milter, you can list it before Thresher instead."}};
}

}  // namespace

Findings check_trial(const Installation& installation) {
  if (!installation.is_in_trial()) return {};
  const Settings& settings = installation.settings;
  Findings findings{{"trial",
                     Severity::warning,
                     "a trial is on, so Thresher marks, holds and refuses nothing",
                     {installation.program + " trial  # It compares the two filters.",
                      installation.advice_to_set("milter.trial: false to end the trial, and reload.")}}};
  const auto warn = [&](const char* text, std::string fix) {
    findings.push_back({"trial", Severity::warning, text, {std::move(fix)}});
  };
  if (!reads_mailboxes(settings.feedback) || settings.feedback.kept_for == Duration::zero()) {
    warn("nothing is learnt from the mail that the other filter puts into Junk",
         installation.advice_to_set("feedback.maildirs or feedback.imap, and leave feedback.kept_for on."));
  }
  if (settings.keep_history == Duration::zero()) {
    warn("history.keep is off, so the filters cannot be compared",
         installation.advice_to_set("history.keep: 30d"));
    return findings;
  }
  try {
    Store store(settings.database, Access::existing);
    if (has_seen_other_filter_mark(store)) return findings;
    warn("no mark of another filter has been seen yet, so spam may be going unfiltered",
         "# Check that the other filter runs, and that it marks spam rather than refusing all of it.");
  } catch (const Error&) {
    return findings;  // `check_database` reports it.
  }
  return findings;
}

bool Installation::is_in_trial() const {
  return daemon.contains("trial") ? daemon["trial"] == true : settings.milter.trial;
}

SocketAddress Installation::milter_address() const {
  return parse_socket_address(daemon.contains("milter") ? daemon["milter"]["listen"].get<std::string>()
                                                        : settings.milter.listen);
}

std::string Installation::advice_to_set(std::string_view setting) const {
  return thresher::advice_to_set(settings, setting);
}

void check_other_filter(const Installation& installation, const std::string& entry, Place place,
                        Findings& findings) {
  const std::string text = ascii::lower(entry);
  const auto* const known = std::ranges::find_if(kKnownFilters, [&](const KnownFilter& filter) {
    return text.find(filter.word) != std::string::npos ||
           (!filter.port.empty() && text.find(filter.port) != std::string::npos);
  });
  if (known == kKnownFilters.end()) return;
  if (installation.is_in_trial())
    return findings.push_back(
        place_in_trial(installation, fmt::format("{} ({})", known->name, entry), place));
  findings.push_back(
      {"filters",
       Severity::warning,
       fmt::format("{} is in the chain too ({}); once Thresher is trained, the later of the two replaces "
                   "the other's X-Spam-Flag",
                   known->name, entry),
       {installation.advice_to_set("milter.trial: true to compare the two while Thresher learns."),
        "# When you trust its verdicts, end the trial and switch the other filter's spam checks off."}});
}

void check_other_milters(const Installation& installation, const MailRoute& route, Findings& findings) {
  Place place = Place::before_thresher;
  for (const ListedMilter& milter : route.milters) {
    if (milter.is_thresher) {
      place = Place::after_thresher;
    } else {
      check_other_filter(installation, milter.text, place, findings);
    }
  }
}

}  // namespace thresher
