#include <fmt/format.h>

#include <algorithm>

#include "cli/doctor/checkers.hpp"
#include "cli/doctor/checks.hpp"
#include "cli/doctor/host.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/shell.hpp"

namespace thresher {
namespace {

constexpr std::string_view kCheckers = "checkers";
constexpr const char* kAuthenticationGuide = "/usr/share/doc/thresher/docs/authentication.md";

bool is_same_id(std::string_view one, std::string_view other) {
  return ascii::equals(one, ascii::lower(other));
}

std::vector<std::string> fix_by_adding(const Checker& checker, const std::vector<std::string>& lines) {
  std::vector<std::string> fix;
  fix.reserve(lines.size() + 1);
  for (const std::string& line : lines) {
    fix.push_back(fmt::format("echo {} >>{}", shell_word(line), shell_word(checker.config_file)));
  }
  const bool is_spawned = checker.kind == Checker::Kind::policyd_spf;
  fix.push_back(is_spawned ? "postfix reload" : "systemctl restart " + ascii::lower(checker.name));
  return fix;
}

std::vector<std::string> fix_by_header_check(const std::string& id) {
  return {"rules=$(postconf -h config_directory)/forged_results",
          fmt::format(R"(echo {} >>"$rules")", shell_word("/^Authentication-Results:.*" + id + "/ IGNORE")),
          R"sh(postconf -e "nested_header_checks = $(postconf -xh nested_header_checks)")sh",
          R"sh(postconf -e "header_checks = regexp:$rules $(postconf -h header_checks)")sh",
          "postfix reload"};
}

// Postfix takes the action of the first table that has one. Other kinds of table may be remote.
bool header_checks_remove(const MailRoute& route, const std::string& header) {
  for (const std::string& table : route.header_checks.value_or(std::vector<std::string>())) {
    if (!table.starts_with("regexp:") && !table.starts_with("pcre:")) continue;
    try {
      const auto action =
          output_of(fmt::format("postmap -q {} {}", shell_word(header), shell_word(table))).value_or("");
      return ascii::starts_with(action, "ignore") || ascii::starts_with(action, "strip");
    } catch (const Error&) {
      continue;  // postmap fails when no rule matches.
    }
  }
  return false;
}

class AuthenticationCheck {
 public:
  AuthenticationCheck(const Installation& installation, const MailRoute& route)
      : installation_(installation), route_(route), configured_id_(installation.settings.authserv_id) {
    for (Checker& checker : find_checkers(route)) {
      (checker.id.empty() ? silent_ : checkers_).push_back(std::move(checker));
    }
    if (checkers_.empty()) return;
    const bool one_agrees = std::ranges::any_of(
        checkers_, [&](const Checker& checker) { return is_same_id(checker.id, configured_id_); });
    // rspamd's id cannot be set, so the others must take it.
    const Checker* rspamd = find(Checker::Kind::rspamd);
    id_ = one_agrees ? configured_id_ : checkers_.front().id;
    if (rspamd != nullptr) id_ = rspamd->id;
  }

  Findings findings() const {
    if (checkers_.empty()) return {advice_to_add_a_checker()};
    Findings found;
    for (auto finding :
         {check_agreement(), check_thresher_is_last(), check_opendkim_is_first(), check_removal(),
          check_received_spf(), check_policyd_spf(), check_unsigned_mail(), check_setting()}) {
      if (finding) found.push_back(std::move(*finding));
    }
    if (!found.empty()) return found;
    return {{kCheckers, Severity::ok,
             fmt::format("Thresher reads the results of {}, under the id {}", names(), id_)}};
  }

 private:
  // Nothing is at stake until Thresher believes the results.
  Finding flaw(std::string text, std::vector<std::string> fix) const {
    return {kCheckers, configured_id_.empty() ? Severity::warning : Severity::fault, std::move(text),
            std::move(fix)};
  }

  const Checker* find(Checker::Kind kind) const {
    const auto found = std::ranges::find(checkers_, kind, &Checker::kind);
    return found == checkers_.end() ? nullptr : &*found;
  }

  std::string names() const {
    std::vector<std::string> all(checkers_.size());
    std::ranges::transform(checkers_, all.begin(), &Checker::name);
    return fmt::to_string(fmt::join(all, " and "));
  }

  Finding advice_to_add_a_checker() const {
    Finding advice{kCheckers,
                   Severity::warning,
                   "found no checker that writes Authentication-Results, so no sender is proven",
                   {"apt install --no-install-recommends opendkim opendmarc dbconfig-no-thanks unbound",
                    fmt::format("# Then follow {}", kAuthenticationGuide)}};
    const auto rspamd = std::ranges::find(silent_, Checker::Kind::rspamd, &Checker::kind);
    if (rspamd != silent_.end())
      advice.fix = fix_by_adding(*rspamd, {R"(use = ["authentication-results"];)"});
    if (configured_id_.empty()) return advice;
    advice.text = fmt::format(
        "authserv_id is {}, but no checker was found on this host; unless one elsewhere writes those results "
        "and removes forged ones, any sender can claim a pass",
        configured_id_);
    advice.fix.insert(advice.fix.begin(), "# If there is none, remove authserv_id, or add a checker:");
    return advice;
  }

  std::optional<Finding> check_agreement() const {
    std::vector<std::string> ids;
    std::vector<std::string> fix;
    for (const Checker& checker : checkers_) {
      ids.push_back(fmt::format("{} writes {}", checker.name, checker.id));
      if (is_same_id(checker.id, id_)) continue;
      const char* key = checker.kind == Checker::Kind::policyd_spf ? "Authserv_Id = " : "AuthservID ";
      std::ranges::copy(fix_by_adding(checker, {key + id_}), std::back_inserter(fix));
    }
    if (fix.empty()) return std::nullopt;
    return flaw(fmt::format("the checkers disagree on their id: {}", fmt::join(ids, ", ")), fix);
  }

  std::optional<Finding> check_thresher_is_last() const {
    const auto late = std::ranges::find_if(checkers_, &Checker::follows_thresher);
    if (late == checkers_.end()) return std::nullopt;
    return flaw(fmt::format("Thresher stands before {}, so it sees only what the sender claims", late->name),
                route_.fix_to_put_thresher_last);
  }

  std::optional<Finding> check_opendkim_is_first() const {
    const Checker* dkim = find(Checker::Kind::opendkim);
    const Checker* dmarc = find(Checker::Kind::opendmarc);
    if (dkim == nullptr || dmarc == nullptr || dkim < dmarc) return std::nullopt;
    return flaw("OpenDMARC stands before OpenDKIM, so it fails mail that only a signature proves",
                {"# In the mail server's list of milters, put OpenDKIM before OpenDMARC."});
  }

  // OpenDKIM removes nothing from a message with a malformed signature, so it is only a last resort.
  std::optional<Finding> check_removal() const {
    const Checker* rspamd = find(Checker::Kind::rspamd);
    const Checker* dkim = find(Checker::Kind::opendkim);
    if (rspamd != nullptr && rspamd->removes_forged_results) return std::nullopt;
    if (header_checks_remove(route_, fmt::format("Authentication-Results: {}; spf=pass", id_)))
      return std::nullopt;
    const std::string text =
        fmt::format("nothing removes all the results that a sender forges under the id {}", id_);
    if (rspamd != nullptr) {
      return flaw(text,
                  {fmt::format("# In {}, set remove = 0 for authentication-results.", rspamd->config_file)});
    }
    if (route_.header_checks) return flaw(text, fix_by_header_check(id_));
    if (dkim == nullptr) return flaw(text, {fmt::format("# Add OpenDKIM, as in {}", kAuthenticationGuide)});
    if (!dkim->removes_forged_results) {
      return flaw(text,
                  fix_by_adding(*dkim, {"RemoveARAll yes", "RemoveARFrom " + id_, "KeepAuthResults no"}));
    }
    return Finding{
        kCheckers,
        Severity::warning,
        "only OpenDKIM removes forged results, and it leaves them in mail with a malformed signature",
        {fmt::format("# See the section on Sendmail in {}", kAuthenticationGuide)}};
  }

  // Thresher reads Received-SPF too, when the site has no SPF result of its own.
  std::optional<Finding> check_received_spf() const {
    if (header_checks_remove(route_, "Received-SPF: pass")) return std::nullopt;
    const bool has_own_result =
        route_.policyd_spf_config || std::ranges::any_of(checkers_, &Checker::checks_spf);
    if (has_own_result && std::ranges::none_of(checkers_, &Checker::believes_received_spf))
      return std::nullopt;
    std::vector<std::string> fix{fmt::format("# Add OpenDMARC, as in {}", kAuthenticationGuide)};
    if (const Checker* dmarc = find(Checker::Kind::opendmarc)) {
      fix = fix_by_adding(*dmarc, {"SPFIgnoreResults yes", "SPFSelfValidate yes"});
    }
    return flaw("a sender can claim an SPF pass by writing a Received-SPF header", fix);
  }

  std::optional<Finding> check_policyd_spf() const {
    const Checker* policyd = find(Checker::Kind::policyd_spf);
    if (policyd == nullptr) return std::nullopt;
    return Finding{kCheckers, Severity::warning,
                   "policyd-spf writes Authentication-Results too early to be told from forged ones",
                   fix_by_adding(*policyd, {"Header_Type = SPF"})};
  }

  std::optional<Finding> check_unsigned_mail() const {
    if (!std::ranges::all_of(checkers_, &Checker::skips_unsigned_mail)) return std::nullopt;
    return Finding{kCheckers, Severity::warning,
                   "unsigned mail gets no result, so it looks unchecked rather than unproven",
                   fix_by_adding(checkers_.front(), {"AlwaysAddARHeader yes"})};
  }

  // This comes last, since it is safe to set only once the rest is mended.
  std::optional<Finding> check_setting() const {
    if (is_same_id(configured_id_, id_)) return std::nullopt;
    return flaw(fmt::format("authserv_id is {}, so the results of {} do not count",
                            configured_id_.empty() ? "not set" : configured_id_, names()),
                {installation_.advice_to_set("authserv_id: " + id_), installation_.program + " reload"});
  }

  const Installation& installation_;
  const MailRoute& route_;
  std::string configured_id_;
  std::vector<Checker> checkers_;
  std::vector<Checker> silent_;  ///< Those that write no Authentication-Results.
  std::string id_;               ///< The one that all should use.
};

}  // namespace

Findings check_authentication(const Installation& installation, const MailRoute& route) {
  try {
    return AuthenticationCheck(installation, route).findings();
  } catch (const Error& error) {
    return {{kCheckers, Severity::warning, error.what(), {"sudo " + installation.program + " doctor"}}};
  }
}

}  // namespace thresher
