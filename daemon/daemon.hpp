#pragma once

#include <functional>

#include "config/settings.hpp"

namespace thresher {

/// Runs the daemon until SIGTERM or SIGINT. `load` is called at the start and for each reload.
/// Call it on the main thread, once.
void run_daemon(const std::function<Settings()>& load);

}  // namespace thresher
