#pragma once

#include <chrono>
#include <future>
#include <optional>

#include "config/settings.hpp"
#include "core/error.hpp"
#include "platform/guarded.hpp"

namespace thresher {

/// For a command: migrates `settings.database` and logs it. Waits for a process that is doing so already.
void migrate_and_wait(const Settings& settings);

/// For the daemon, which must go on answering the mail server: migrates on a thread of its own.
class BackgroundMigration {
 public:
  /// Starts to migrate `settings.database` if need be, and returns once that is done. A small database is
  /// waited for. For a large one, and after a failure, it throws the reason. Safe to call from any thread.
  void require_done(const Settings& settings);
  /// Whether a migration is under way, which the destructor would wait for.
  bool is_running() const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Outcome {
    std::optional<Error> failure;
    Clock::time_point next_try;
  };
  struct Attempt {
    std::shared_future<Outcome> outcome;  ///< Its destructor waits for the thread.
    Clock::time_point started;

    bool ends_within(Clock::duration timeout) const {
      return outcome.wait_until(started + timeout) == std::future_status::ready;
    }
    bool has_ended() const { return ends_within({}); }
  };

  static Outcome try_once(const Settings& settings);

  Guarded<Attempt> latest_;
};

}  // namespace thresher
