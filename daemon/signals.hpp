#pragma once

#include <chrono>

namespace thresher {

enum class Signal { none, reload, stop };

/// Catches SIGHUP, SIGTERM and SIGINT for the rest of the process, and ignores SIGPIPE.
class Signals {
 public:
  Signals();

  /// Returns the next signal, or `none` after `timeout`.
  Signal wait(std::chrono::milliseconds timeout) const;

 private:
  int caught_;
};

}  // namespace thresher
