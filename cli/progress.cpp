#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace thresher {
namespace {

constexpr std::chrono::milliseconds kFrameTime{100};
constexpr std::size_t kFirstFrame = 3;
constexpr std::size_t kBarWidth = 30;
constexpr std::size_t kShuttleWidth = 4;

}  // namespace

Progress::Progress(std::string doing) : doing_(std::move(doing)), at_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (frames_ > 0) std::fputs("\r\033[K", stderr);
}

void Progress::update(std::size_t done, std::size_t total) {
  done_ = done;
  if (!at_terminal_) return;
  const std::chrono::duration<double> elapsed = Clock::now() - start_;
  const auto frame = static_cast<std::size_t>(elapsed / kFrameTime);
  if (frame < kFirstFrame || frame == frames_) return;
  frames_ = frame;

  const std::string bar =
      total > 0 ? std::string(kBarWidth * std::min(done, total) / total, '#')
                : std::string(frame % (kBarWidth - kShuttleWidth + 1), ' ').append(kShuttleWidth, '#');
  const std::string count = total > 0 ? fmt::format("{} of {}", done, total) : std::to_string(done);
  std::fputs(fmt::format("\r\033[K{} [{:{}}] {}, {:.0f} a second", doing_, bar, kBarWidth, count,
                         static_cast<double>(done) / elapsed.count())
                 .c_str(),
             stderr);
}

}  // namespace thresher
