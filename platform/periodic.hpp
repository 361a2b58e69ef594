#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "platform/guarded.hpp"

namespace thresher {

/// Repeats a step on a thread of its own until destroyed. A step that throws is logged and tried again.
/// Declare it after the members that the step uses.
class Periodic {
 public:
  /// `work` names it in the log: "saving history".
  Periodic(std::string work, std::chrono::milliseconds pause, std::function<void()> step);
  ~Periodic();

  /// Ends the current or the next pause.
  void hurry();
  /// Why the last step failed. Empty if it did not.
  std::string problem() const { return problem_.get(); }

 private:
  bool rest(std::chrono::milliseconds pause);

  std::mutex mutex_;
  std::condition_variable woken_;
  bool hurried_ = false;
  bool stopping_ = false;
  Guarded<std::string> problem_;
  std::thread thread_;
};

}  // namespace thresher
