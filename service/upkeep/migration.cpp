#include "service/upkeep/migration.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "core/location.hpp"
#include "platform/log.hpp"
#include "storage/migrations/migrate.hpp"

namespace thresher {
namespace {

constexpr std::chrono::minutes kLongestCommandWait{10};
constexpr std::chrono::seconds kLongestDaemonWait{2};
constexpr std::chrono::seconds kShortestRetryPause{2};
// An attempt keeps other writers out and may fill the disk, so the pause after a failed one is this many
// times as long as it took.
constexpr int kPausePerAttempt = 10;

void migrate_and_log(const Settings& settings) {
  const std::string backup_prefix =
      is_postgres_url(settings.database) ? state_file(settings, "postgresql.") : settings.database + ".";
  migrate_database(settings.database, backup_prefix, [](const std::string& news) { log(Level::info, news); });
}

}  // namespace

void migrate_and_wait(const Settings& settings) {
  const auto deadline = std::chrono::steady_clock::now() + kLongestCommandWait;
  for (bool has_said_so = false;; std::this_thread::sleep_for(kShortestRetryPause)) {
    try {
      return migrate_and_log(settings);
    } catch (const Error& error) {
      if (error.fault() != Fault::try_again || std::chrono::steady_clock::now() > deadline) throw;
      if (!std::exchange(has_said_so, true))
        log(Level::info,
            "waiting for another process that is writing to " + shown_location(settings.database));
    }
  }
}

BackgroundMigration::Outcome BackgroundMigration::try_once(const Settings& settings) {
  const auto start = Clock::now();
  try {
    migrate_and_log(settings);
    return {};
  } catch (const std::exception& error) {
    const auto end = Clock::now();
    return {as_error(error),
            end + std::max<Clock::duration>(kShortestRetryPause, kPausePerAttempt * (end - start))};
  }
}

void BackgroundMigration::require_done(const Settings& settings) {
  const Attempt attempt = latest_.with([&](Attempt& latest) {
    if (!latest.outcome.valid() || (latest.has_ended() && Clock::now() >= latest.outcome.get().next_try))
      latest = {std::async(std::launch::async, try_once, settings), Clock::now()};
    return latest;
  });
  if (!attempt.ends_within(kLongestDaemonWait)) {
    throw Error(Fault::try_again,
                shown_location(settings.database) + " is being migrated to this release's format");
  }
  if (const auto& failure = attempt.outcome.get().failure) throw Error(*failure);
}

bool BackgroundMigration::is_running() const {
  const Attempt attempt = latest_.get();
  return attempt.outcome.valid() && !attempt.has_ended();
}

}  // namespace thresher
