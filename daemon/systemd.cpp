#include "daemon/systemd.hpp"

#include <systemd/sd-daemon.h>

#include "core/error.hpp"

namespace thresher {

void notify_systemd(const char* state) {
  sd_notify(0, state);
}

std::chrono::milliseconds watchdog_pause() {
  // Several checks fit in systemd's patience, so one slow moment does not end the daemon.
  constexpr int kChecksPerTimeout = 5;
  std::uint64_t microseconds = 0;
  if (sd_watchdog_enabled(0, &microseconds) <= 0) return std::chrono::minutes(1);
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::microseconds(microseconds / kChecksPerTimeout));
}

Descriptor activated_socket() {
  const int count = sd_listen_fds(0);
  if (count == 0) return Descriptor();
  if (count != 1 || sd_is_socket(SD_LISTEN_FDS_START, AF_UNSPEC, SOCK_STREAM, 1) <= 0) {
    throw Error(Fault::config, "thresher.socket must have exactly one ListenStream, and Accept=no");
  }
  return Descriptor(SD_LISTEN_FDS_START);
}

}  // namespace thresher
