#pragma once

#include <chrono>
#include <string>

namespace thresher {

/// A progress bar on standard error. It shows only at a terminal and once the work has taken a
/// moment, and is wiped when this is destroyed.
class Progress {
 public:
  /// `doing`: "Learning".
  explicit Progress(std::string doing);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// With a `total` of zero, the bar shows activity rather than a share.
  void update(std::size_t done, std::size_t total = 0);
  void advance() { update(done_ + 1); }
  /// `update`, for a function that takes a `ProgressReport`.
  auto reporter() {
    return [this](std::size_t done, std::size_t total) { update(done, total); };
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::string doing_;
  bool at_terminal_;
  std::size_t done_ = 0;
  std::size_t frames_ = 0;
  Clock::time_point start_ = Clock::now();
};

}  // namespace thresher
