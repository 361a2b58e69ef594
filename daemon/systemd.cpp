#include "daemon/systemd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

#include <cerrno>

#include "core/error.hpp"
#include "platform/shared_library.hpp"

namespace thresher {
namespace {

#define THRESHER_SYSTEMD_FUNCTIONS(F) F(sd_is_socket) F(sd_listen_fds) F(sd_notify) F(sd_watchdog_enabled)

// Only the daemon needs it, and with the libraries behind it, it would add a sixth to every command's start.
struct Libsystemd {
  THRESHER_SYSTEMD_FUNCTIONS(THRESHER_DECLARE_FUNCTION)
};

const Libsystemd& libsystemd() {
  static const Libsystemd functions = [] {
    const SharedLibrary library("libsystemd.so.0", "the daemon needs libsystemd0");
    return Libsystemd{THRESHER_SYSTEMD_FUNCTIONS(THRESHER_LOAD_FUNCTION)};
  }();
  return functions;
}

}  // namespace

void notify_systemd(const char* state) {
  libsystemd().sd_notify(0, state);
}

std::chrono::milliseconds watchdog_pause() {
  // Several checks fit in systemd's patience, so one slow moment does not end the daemon.
  constexpr int kChecksPerTimeout = 5;
  std::uint64_t microseconds = 0;
  if (libsystemd().sd_watchdog_enabled(0, &microseconds) <= 0) return std::chrono::minutes(1);
  return std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::microseconds(microseconds / kChecksPerTimeout));
}

Descriptor activated_socket() {
  const int count = libsystemd().sd_listen_fds(0);
  if (count == 0) return Descriptor();
  if (count != 1 || libsystemd().sd_is_socket(SD_LISTEN_FDS_START, AF_UNSPEC, SOCK_STREAM, 1) <= 0) {
    throw Error(Fault::config, "thresher.socket must have exactly one ListenStream, and Accept=no");
  }
  // A copy, since the original must outlast a failed start.
  Descriptor copy(fcntl(SD_LISTEN_FDS_START, F_DUPFD_CLOEXEC, 0));
  if (!copy) throw system_failure("cannot use the socket from systemd", errno);
  return copy;
}

void turn_away_waiting_connections() {
  if (libsystemd().sd_listen_fds(0) < 1) return;
  pollfd listener{SD_LISTEN_FDS_START, POLLIN, 0};
  while (poll(&listener, 1, 0) == 1 && Descriptor(accept4(listener.fd, nullptr, nullptr, SOCK_CLOEXEC))) {
  }
}

}  // namespace thresher
