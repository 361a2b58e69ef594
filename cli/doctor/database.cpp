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

Finding open_database(const Installation& installation) {
  const std::string& location = installation.settings.database;
  const auto fault = [&](const Error& error) {
    return Finding{"database", Severity::fault, error.what(),
                   fix_for_database(error, installation.settings, installation.program)};
  };
  try {
    Store store(location, Access::existing);
    if (const auto damage = find_damage(store); !damage.empty()) {
      return fault(
          {Fault::bad_data, fmt::format("{} is damaged: {}", shown_location(location), damage.front())});
    }
    if (const auto failure = database_failure(std::nullopt, installation.daemon)) return fault(*failure);
    return {"database", Severity::ok,
            fmt::format("{}, {}", shown_location(location), format_size(store.used_bytes()))};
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
  Finding training{"training", Severity::fault, "", fix_for_training(summary, installation.program)};
  if (summary.waiting > 0) {
    training.text = warning_of_waiting_lessons(summary.waiting);
  } else if (!missing.empty()) {
    training.text = fmt::format("{}; no mail is marked yet, as it {}", learnt, missing);
  } else {
    training = {"training", Severity::ok, learnt};
  }
  Findings findings{training};
  if (problem) findings.push_back({"marking", Severity::fault, problem->text, problem->fix});
  return findings;
}

}  // namespace thresher
