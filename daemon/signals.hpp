#pragma once

#include <chrono>

namespace thresher {

enum class Signal { none, reload, stop };

/// Catches SIGHUP, SIGTERM and SIGINT for the rest of the process, and ignores SIGPIPE.
void catch_signals();

/// Returns the next signal, or `none` after `timeout`.
Signal wait_for_signal(std::chrono::milliseconds timeout);

}  // namespace thresher
