#include "mailbox/maildir/inotify.hpp"

#include <fmt/core.h>
#include <sys/inotify.h>

#include <array>
#include <cerrno>

namespace thresher {

Inotify::Inotify() : descriptor_(inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {}

std::optional<int> Inotify::watch(const std::string& directory, Handler handler, const void* owner) {
  constexpr std::uint32_t kEvents =
      IN_CREATE | IN_DELETE | IN_MOVE | IN_MOVE_SELF | IN_ONLYDIR | IN_DONT_FOLLOW;
  const int number = inotify_add_watch(descriptor_.get(), directory.c_str(), kEvents);
  if (number < 0) return std::nullopt;
  handlers_[number] = {std::move(handler), owner};
  return number;
}

void Inotify::forget(int watch, const void* owner) {
  const auto found = handlers_.find(watch);
  if (found != handlers_.end() && found->second.owner == owner) handlers_.erase(found);
}

bool Inotify::dispatch() {
  constexpr int kMostReads = 64;  // A flood of events must not keep the caller from its other work.
  alignas(inotify_event) std::array<char, 32 << 10> buffer;
  bool complete = true;
  for (int reads = 0; reads < kMostReads; ++reads) {
    const ssize_t size = read(descriptor_.get(), buffer.data(), buffer.size());
    if (size <= 0) break;
    for (const char* at = buffer.data(); at < buffer.data() + size;) {
      const auto* event = reinterpret_cast<const inotify_event*>(at);
      at += sizeof(inotify_event) + event->len;
      if ((event->mask & IN_Q_OVERFLOW) != 0) {
        complete = false;
      } else if (const auto found = handlers_.find(event->wd); found != handlers_.end()) {
        found->second.handler(event->mask, event->len > 0 ? event->name : "");
        if ((event->mask & IN_IGNORED) != 0) handlers_.erase(found);
      } else {
        // `forget` leaves the watch in the kernel, because most directories are watched again at once.
        inotify_rm_watch(descriptor_.get(), event->wd);
      }
    }
  }
  return complete;
}

MailboxProblem watch_limit_problem(std::string where, int error_number) {
  return {std::move(where), "out of inotify watches, so changes are noticed only once a minute",
          fmt::format("echo {} > /etc/sysctl.d/60-thresher.conf && sysctl --system && thresher reload",
                      error_number == EBADF ? "fs.inotify.max_user_instances=1024"
                                            : "fs.inotify.max_user_watches=4194304")};
}

}  // namespace thresher
