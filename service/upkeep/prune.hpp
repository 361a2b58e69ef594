#pragma once

#include <stop_token>

#include "config/settings.hpp"
#include "storage/store.hpp"

namespace thresher {

/// The time by which to delete what is old. It follows a jump forward of the system's clock only a day later,
/// so that a clock that is put right by then has cost nothing.
class ExpiryClock {
 public:
  /// `uptime` is from a clock that never jumps.
  Time at(Time system, Duration uptime);
  Time now();

 private:
  std::optional<Time> trusted_;
  Duration uptime_{};  ///< When the system's clock said `trusted_`.
};

/// Deletes history that is older than `history.keep`, and year-old tallies.
void expire_history(Store& store, const Settings& settings, Time time);

/// Prunes until the database fits `size_budget`. Lessons go only if they exceed it by themselves, and history
/// has the room that they leave. It works in short transactions. Returns false if there was no need, or
/// another process has the maintenance claim. A caller that asks often keeps `exempt_bytes`, starting from
/// zero. It is what the budget did not cover when that was last measured, and saves measuring again.
bool keep_within_budget(Store& store, const Settings& settings, const std::stop_token& stop = {},
                        std::int64_t* exempt_bytes = nullptr);

}  // namespace thresher
