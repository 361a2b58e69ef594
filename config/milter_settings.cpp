#include "config/milter_settings.hpp"

#include <fmt/format.h>

#include "config/quantity.hpp"
#include "config/socket_address.hpp"
#include "core/error.hpp"
#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kMostMilterConnections = 1'000'000;

// A tag that the filter does not know for one would be learnt from the Junk folder as a sign of spam.
void require_subject_tag(const std::string& tag) {
  const bool plain = std::ranges::all_of(tag, [](char c) { return c >= ' ' && c <= '~'; });
  if (plain && untagged_subject(parse_headers("Subject: " + tag + " text\n\n")) == "text") return;
  throw Error(Fault::config,
              fmt::format("expected a tag such as \"[SPAM]\" or \"***SPAM***\", not \"{}\"", tag));
}

Setting optional_odds_setting(std::string_view key, std::optional<double>& member, std::string_view help) {
  return {.key = key,
          .help = help,
          .type = "odds or off",
          .value = member ? fmt::to_string(*member) : "off",
          .take = [&member](const std::string&, const std::string& text) {
            member = ascii::equals(text, "off") ? std::nullopt : std::optional(parse_odds(text));
          }};
}

Setting networks_setting(std::string_view key, std::vector<Network>& member, std::string_view help) {
  return {.key = key,
          .help = help,
          .type = "list",
          .value = "[]",
          .shape = Setting::Shape::list,
          .take = [&member](const std::string&,
                            const std::string& text) { member.push_back(parse_network(text)); },
          .clear = [&member] { member.clear(); }};
}

}  // namespace

std::vector<Setting> settings_table(MilterSettings& milter) {
  return {
      text_setting(
          "milter.listen", milter.listen,
          "Where the mail server reaches the filter: unix:PATH, inet:PORT (loopback) or inet:PORT@HOST. A "
          "socket from systemd takes its place.",
          parse_socket_address),
      text_setting("milter.socket_group", milter.socket_group,
                   "The group that may use the Unix socket. Unless set: postfix, if there is such a group."),
      choice_setting("milter.engine", milter.engine, {"asio", "libmilter"},
                     "What speaks the protocol: the fast engine, or Sendmail's reference library."),
      networks_setting(
          "milter.skip_networks", milter.skip_networks,
          "Mail from these networks, such as 192.0.2.0/24, is left untouched, as authenticated mail is."),
      optional_odds_setting("milter.reject_above", milter.reject_above,
                            "Spam with higher odds than this is refused with a 550 reply."),
      optional_odds_setting(
          "milter.quarantine_above", milter.quarantine_above,
          "Spam with higher odds than this is held in the mail server's queue. 1 holds all spam."),
      text_setting("milter.subject_tag", milter.subject_tag,
                   "Put before the subject of spam: \"[SPAM]\" or \"***SPAM***\". It breaks DKIM signatures.",
                   require_subject_tag),
      switch_setting("milter.x_spam", milter.x_spam, "Also mark spam with `X-Spam: Yes`."),
      switch_setting("milter.x_spam_level", milter.x_spam_level,
                     "Also write X-Spam-Level, with a star for each point of the score."),
      count_setting("milter.max_connections", milter.max_connections, 1, kMostMilterConnections,
                    "Connections beyond this many are closed at once."),
      duration_setting(
          "milter.idle_timeout", milter.idle_timeout,
          "A silent connection is closed after this long. The mail server is silent while a sender "
          "uploads a message.")};
}

}  // namespace thresher
