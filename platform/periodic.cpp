#include "platform/periodic.hpp"

#include "core/error.hpp"
#include "platform/log.hpp"

namespace thresher {

Periodic::Periodic(std::string work, std::chrono::milliseconds pause, std::function<void()> step)
    : thread_([this, pause, step = std::move(step), failures = FailureLog(std::move(work))]() mutable {
        do {
          try {
            step();
            problem_.exchange({});
            failures.succeeded();
          } catch (const std::exception& error) {
            problem_.exchange(cause_of(error));
            failures.failed(cause_of(error));
          }
        } while (rest(pause));
      }) {}

Periodic::~Periodic() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void Periodic::hurry() {
  const std::lock_guard lock(mutex_);
  hurried_ = true;
  woken_.notify_one();
}

bool Periodic::rest(std::chrono::milliseconds pause) {
  std::unique_lock lock(mutex_);
  woken_.wait_for(lock, pause, [this] { return hurried_ || stopping_; });
  hurried_ = false;
  return !stopping_;
}

}  // namespace thresher
