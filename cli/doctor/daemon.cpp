#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "cli/doctor/checks.hpp"
#include "cli/doctor/host.hpp"
#include "core/error.hpp"
#include "daemon/control.hpp"

namespace thresher {
namespace {

constexpr int kTriesForFeedback = 50;
constexpr std::chrono::milliseconds kPauseForFeedback{100};

// Just after a start or a reload, a source reports no problems only because it has not looked yet.
bool has_yet_to_look(const Json& source) {
  const bool is_queue = source["kind"] == "hook" || source["kind"] == "reports";
  return !is_queue && source["mailboxes"] == 0 && source["problems"].empty();
}

Json settled_status(const Settings& settings) {
  for (int tries = 1;; ++tries) {
    Json status = ask_daemon(settings, "status");
    const Json sources = status.value("/feedback/sources"_json_pointer, Json::array());
    if (tries == kTriesForFeedback || std::none_of(sources.begin(), sources.end(), has_yet_to_look))
      return status;
    std::this_thread::sleep_for(kPauseForFeedback);
  }
}

Finding silent_daemon(const Installation& installation, const Error& error) {
  const auto fault = [&](std::string_view text, std::vector<std::string> fix) {
    return Finding{"daemon", Severity::fault, fmt::format("{} ({})", text, error.what()), std::move(fix)};
  };
  if (error.fault() == Fault::permission)
    return fault("this user may not ask it", {"sudo " + installation.program + " doctor"});
  if (error.fault() != Fault::unavailable) return fault("it does not answer", {kRestartDaemon});
  Finding absent = fault("it is not running", {"systemctl enable --now thresher", kShowDaemonLog});
  const std::string socket = control_address(installation.settings).path;
  if (!socket.starts_with(std::string(kDefaultStateFolder) + '/')) {
    absent.text += ", or its sandbox keeps it out of that folder";
    std::ranges::copy(open_sandbox_to(std::filesystem::absolute(socket).parent_path()),
                      std::back_inserter(absent.fix));
  }
  return absent;
}

std::vector<std::string> fix_for_problem(const Json& problem, const Installation& installation) {
  if (problem["cause"].get<std::string>().ends_with(kKeptOutBySandbox))
    return open_sandbox_to(problem["where"].get<std::string>());
  const std::string fix = problem["fix"];
  return {fix.empty() ? "# Mend that, or correct `feedback` in the config." : fix,
          installation.program + " reload"};
}

// This relies on the daemon's report, since only it sees the folders as its user and from inside its sandbox.
void check_source(const Json& source, const Installation& installation, Findings& findings) {
  const auto text = [](const Json& json) { return json.get<std::string>(); };
  for (const Json& problem : source["problems"]) {
    findings.push_back({"feedback", Severity::fault, text(problem["where"]) + ": " + text(problem["cause"]),
                        fix_for_problem(problem, installation)});
  }
  if (has_yet_to_look(source)) {
    findings.push_back({"feedback",
                        Severity::warning,
                        text(source["name"]) + " has shown no mailbox yet",
                        {installation.program + " status  # A large site takes a while."}});
  } else if (source["problems"].empty()) {
    findings.push_back({"feedback", Severity::ok, text(source["name"]) + " is readable"});
  } else if (const std::size_t all = source["problem_count"]; all > source["problems"].size()) {
    findings.back().text += fmt::format(" (and {} more)", all - source["problems"].size());
  }
}

}  // namespace

Findings check_daemon(Installation& installation) {
  try {
    installation.daemon = settled_status(installation.settings);
  } catch (const Error& error) {
    return {silent_daemon(installation, error)};
  }
  const SocketAddress actual = installation.milter_address();
  const std::string& wanted = installation.settings.milter.listen;
  if (leads_to(parse_socket_address(wanted), actual))
    return {{"daemon", Severity::ok, "listens on " + to_string(actual)}};
  return {{"daemon",
           Severity::warning,
           fmt::format("it listens on {}, but milter.listen says {}", to_string(actual), wanted),
           {"systemctl edit thresher.socket  # Under [Socket]: an empty ListenStream=, then one as in "
            "milter.listen.",
            kRestartDaemon}}};
}

Findings check_feedback(const Installation& installation) {
  if (!installation.daemon.contains("feedback")) return {};
  Findings findings;
  for (const Json& source : installation.daemon["feedback"]["sources"])
    check_source(source, installation, findings);
  if (!findings.empty()) return findings;
  return {{"feedback",
           Severity::warning,
           "no source is set, so users' Junk folders teach nothing",
           {installation.advice_to_set("feedback.maildirs: [\"/var/vmail/*/*/Maildir\"]"),
            installation.program + " reload"}}};
}

Findings check_web(const Installation& installation) {
  if (!installation.daemon.contains("web")) return {};
  const Json& web = installation.daemon["web"];
  if (web["url"].is_string()) return {{"web", Severity::ok, "served at " + web["url"].get<std::string>()}};
  if (web["problem"].is_null()) return {};
  const std::string problem = web["problem"];
  const bool is_about_port = problem.starts_with("cannot listen") || problem.starts_with("cannot look up");
  return {{"web",
           Severity::warning,
           problem,
           {is_about_port ? installation.advice_to_set("web.listen to a free port, or off")
                          : "# Let the daemon's user read web.token_file, and write its state folder.",
            installation.program + " reload"}}};
}

}  // namespace thresher
