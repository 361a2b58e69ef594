#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "cli/doctor/checks.hpp"
#include "cli/doctor/host.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/location.hpp"
#include "core/text/shell.hpp"
#include "platform/clock.hpp"
#include "service/health/marking.hpp"
#include "service/health/status.hpp"
#include "service/upkeep/check.hpp"

namespace thresher {
namespace {

// Nothing if it cannot be determined.
std::optional<Account> account_of_daemon(const Installation& installation) {
  if (!installation.daemon.is_null()) return account_owning("/proc/" + installation.daemon["pid"].dump());
  if (installation.settings.database.starts_with(kDefaultStateFolder)) return account_named("thresher");
  return std::nullopt;
}

Findings check_database_files(const Installation& installation) {
  const std::string file = std::filesystem::absolute(installation.settings.database);
  const std::string folder = std::filesystem::path(file).parent_path();
  const auto daemon = account_of_daemon(installation);
  const auto stranger = account_named("nobody");
  Findings findings;
  for (const std::string& path : {folder, file, file + "-wal", file + "-shm"}) {
    if (!daemon || !is_denied(*daemon, path, R_OK | W_OK)) continue;
    std::vector fix{fmt::format("chown {0}: {1} && chmod u+rwX {1}", daemon->name, shell_word(path))};
    if (path == folder && !is_thresher_folder(folder)) {
      fix = {fmt::format("# Stop the daemon, and move {}* to {}.", file, kDefaultStateFolder),
             installation.advice_to_set("database to its new place")};
    }
    findings.push_back({"database", Severity::fault,
                        fmt::format("the daemon's user, {}, cannot write {}", daemon->name, path),
                        std::move(fix)});
  }
  std::error_code absent;
  const auto others =
      std::filesystem::status(file, absent).permissions() & std::filesystem::perms::others_all;
  if (!absent && others != std::filesystem::perms::none && stranger && !is_denied(*stranger, file, R_OK)) {
    findings.push_back({"database",
                        Severity::warning,
                        "every local user can read history, with its senders and subjects",
                        {fmt::format("chmod o= {}*", shell_word(file))}});
  }
  return findings;
}

std::vector<std::string> fix_for_database(const Installation& installation, const Error& error) {
  const std::string& location = installation.settings.database;
  const Fault fault = error.fault();
  const auto says = [&](std::string_view words) {
    return std::string_view(error.what()).find(words) != std::string_view::npos;
  };
  // Neither of these is damaged, so neither may be moved away.
  if (says("newer Thresher")) return {"apt-get install --only-upgrade thresher"};
  if (says("another program"))
    return {installation.advice_to_set("database to one that is Thresher's alone")};
  if (says(kKeptOutBySandbox) && access(location.c_str(), W_OK) == 0)
    return open_sandbox_to(std::filesystem::absolute(location).parent_path());
  if (fault == Fault::permission) return {"sudo " + installation.program + " doctor"};
  if (fault == Fault::no_input) return {installation.program + " train --spam SPAM_PATH --ham HAM_PATH"};
  if (is_postgres_url(location)) {
    return {"apt-get install libpq5", "pg_isready -d " + shell_word(shown_location(location)),
            "# Start the server if it is down, or else correct the URL in `database`."};
  }
  if (fault != Fault::bad_data) {
    return {fmt::format("df -h {0}; fuser -v {0}  # Free some space, or end the program that holds the lock.",
                        shell_word(location))};
  }
  return {fmt::format("for end in -wal -shm ''; do [ ! -e {0}$end ] || mv {0}$end {0}.damaged$end; done",
                      shell_word(location)),
          installation.program + " restore BACKUP  # Without a backup, train anew."};
}

Finding open_database(const Installation& installation) {
  const std::string& location = installation.settings.database;
  const auto fault = [&](const Error& error) {
    return Finding{"database", Severity::fault, error.what(), fix_for_database(installation, error)};
  };
  try {
    Store store(location, Access::existing);
    if (const auto damage = find_damage(store); !damage.empty()) {
      return fault(
          {Fault::bad_data, fmt::format("{} is damaged: {}", shown_location(location), damage.front())});
    }
    const auto size = store.used_bytes();
    const Json& daemon = installation.daemon;
    if (daemon.is_null() || daemon["database_problem"].is_null()) {
      return {"database", Severity::ok, fmt::format("{}, {}", shown_location(location), format_size(size))};
    }
    return fault({Fault::io, "the daemon cannot use it: " + daemon["database_problem"].get<std::string>()});
  } catch (const Error& error) {
    return fault(error);
  }
}

}  // namespace

Findings check_database(const Installation& installation) {
  Findings findings;
  if (!is_postgres_url(installation.settings.database)) findings = check_database_files(installation);
  // Wrong permissions explain whatever else would fail.
  if (findings.empty() || findings.front().severity != Severity::fault) {
    findings.insert(findings.begin(), open_database(installation));
  }
  return findings;
}

Findings check_training(const Installation& installation) {
  Summary summary;
  std::optional<MarkingProblem> problem;
  try {
    Store store(installation.settings.database, Access::existing);
    summary = training_state(store).summary;
    problem = check_marking(store, installation.settings, installation.program, now()).problem;
  } catch (const Error&) {
    return {};  // check_database reports it.
  }
  const std::string learnt =
      fmt::format("{} spam and {} ham learnt", summary.totals.spam, summary.totals.ham);
  const std::string missing = missing_training(summary);
  Finding training{"training", Severity::fault};
  if (summary.waiting > 0) {
    training.text = warning_of_waiting_lessons(summary.waiting);
    training.fix = {installation.program + " retrain"};
  } else if (!missing.empty()) {
    training.text = fmt::format("{}; no mail is marked yet, as it {}", learnt, missing);
    training.fix = {installation.program + " train --spam SPAM_PATH --ham HAM_PATH"};
  } else {
    training = {"training", Severity::ok, learnt};
  }
  Findings findings{training};
  if (problem) findings.push_back({"marking", Severity::fault, problem->text, problem->fix});
  return findings;
}

}  // namespace thresher
