#pragma once

#include <sched.h>
#include <sys/resource.h>

namespace thresher {

/// Lowers the priority of this thread, and of those that it starts. If that fails, they merely compete with
/// the milter as equals.
inline void give_way_to_milter() {
  constexpr int kNiceness = 10;
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
  setpriority(PRIO_PROCESS, 0, kNiceness);
}

}  // namespace thresher
