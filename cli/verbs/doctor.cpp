#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "cli/command.hpp"
#include "cli/doctor/checks.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"

namespace thresher {
namespace {

constexpr const char* kUsualSendmailConfig = "/etc/mail/sendmail.cf";

Findings check_mail_server(const Installation& installation, const std::optional<std::string>& sendmail_cf) {
  if (sendmail_cf) return check_sendmail(installation, *sendmail_cf);
  if (auto findings = check_postfix(installation)) return *findings;
  if (access(kUsualSendmailConfig, F_OK) == 0) return check_sendmail(installation, kUsualSendmailConfig);
  return {{"postfix",
           Severity::warning,
           "this host has neither Postfix nor Sendmail, so the mail server's side is unchecked",
           {"apt-get install postfix  # Unless the mail server runs on another host."}}};
}

Findings check_all(const Invocation& invocation) {
  Installation installation{.program = invocation.program()};
  try {
    installation.settings = invocation.settings();
  } catch (const Error& error) {
    std::string mistakes = error.what();
    std::ranges::replace(mistakes, '\n', ' ');
    return {{"config",
             Severity::fault,
             mistakes,
             {"# Correct the file, then:", installation.program + " config check"}}};
  }
  const std::string& file = installation.settings.file;
  Findings all{{"config", Severity::ok, file.empty() ? "there is no file, so the defaults apply" : file}};
  for (const Findings& part :
       {check_daemon(installation), check_database(installation), check_milter(installation),
        check_mail_server(installation, invocation.value("--sendmail")), check_trial(installation),
        check_training(installation), check_feedback(installation), check_web(installation)}) {
    std::ranges::copy(part, std::back_inserter(all));
  }
  return all;
}

void print_finding(const Finding& finding, bool as_json) {
  constexpr std::array kSeverityNames{"ok", "warning", "fault"};
  const char* severity = kSeverityNames.at(static_cast<std::size_t>(finding.severity));
  if (as_json) {
    return print_json(
        {{"subject", finding.subject}, {"severity", severity}, {"text", finding.text}, {"fix", finding.fix}});
  }
  print_line("{:8} {:9} {}", severity, finding.subject, finding.text);
  for (const std::string& line : finding.fix) print_line("{:21}{}", "", line);
}

void run_doctor(const Invocation& invocation) {
  const Findings findings = check_all(invocation);
  for (const Finding& finding : findings) print_finding(finding, invocation.has("--json"));
  const auto faults = std::ranges::count(findings, Severity::fault, &Finding::severity);
  if (!invocation.has("--json")) print_line(faults == 0 ? "No faults." : counted(faults, "fault") + ".");
  flush_output();
  if (faults > 0) std::exit(EXIT_FAILURE);
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "Check the whole chain, and print the fix for each fault",
      .details =
          "Checks the config, daemon, database, socket, Postfix or Sendmail, the checkers of senders, "
          "training, marking and feedback. Run it as root, so that it can check other users' access. It "
          "changes nothing, except that its test "
          "message counts as one spam in history and statistics, and that it migrates a database of an "
          "earlier format. Exits 1 if it finds a fault.",
      .options = {{"--sendmail", "FILE", Option::Takes::one, "Check this sendmail.cf, in place of Postfix"},
                  kJsonOption},
      .examples = {{"doctor", "Check a new installation."}},
      .run = run_doctor};
}

}  // namespace thresher
