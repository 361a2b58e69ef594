#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>

#include "mailbox/problem.hpp"
#include "platform/descriptor.hpp"

namespace thresher {

/// Tells when names come and go in directories. If the kernel refuses it, every `watch` fails.
class Inotify {
 public:
  /// Gets the IN_* bits, and the name. It must not call `watch` or `forget`.
  using Handler = std::function<void(std::uint32_t, std::string_view)>;

  Inotify();

  /// Replaces any handler that the directory had. On failure errno says why.
  std::optional<int> watch(const std::string& directory, Handler handler, const void* owner = nullptr);
  /// Does nothing if another owner has taken the directory over, as happens when it is renamed.
  void forget(int watch, const void* owner);

  /// Readable when `dispatch` has work.
  int descriptor() const { return descriptor_.get(); }
  /// Calls the handlers, and never blocks. Returns false if the kernel has lost events.
  bool dispatch();

 private:
  struct Watcher {
    Handler handler;
    const void* owner = nullptr;
  };

  Descriptor descriptor_;
  std::unordered_map<int, Watcher> handlers_;
};

/// Explains a failure of `Inotify::watch` that comes from a limit of the kernel.
MailboxProblem watch_limit_problem(std::string where, int error_number);

}  // namespace thresher
