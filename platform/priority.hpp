#pragma once

#include <sched.h>

namespace thresher {

/// Keeps this thread, and those that it starts, from interrupting others when they wake. They keep their full
/// share of the processor: they take the database's write lock, so if they starved, every writer would wait.
inline void give_way_to_milter() {
  const sched_param none{};
  sched_setscheduler(0, SCHED_BATCH, &none);
}

}  // namespace thresher
