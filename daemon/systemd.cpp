// The protocols of sd_notify(3) and sd_listen_fds(3). They are spoken directly, because linking libsystemd
// and the libraries behind it would add 0.6 ms to the 2.3 ms that a command takes to start.
#include "daemon/systemd.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "core/error.hpp"

namespace thresher {
namespace {

constexpr int kFirstPassedDescriptor = 3;

std::int64_t number_in_environment(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtoll(text, nullptr, 10);
}

std::int64_t passed_descriptors() {
  return number_in_environment("LISTEN_PID") == getpid() ? number_in_environment("LISTEN_FDS") : 0;
}

int option_of_passed_socket(int option) {
  int value = 0;
  socklen_t size = sizeof value;
  getsockopt(kFirstPassedDescriptor, SOL_SOCKET, option, &value, &size);
  return value;
}

}  // namespace

void notify_systemd(std::string_view state) {
  const char* path = std::getenv("NOTIFY_SOCKET");
  if (path == nullptr) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const std::size_t length = std::string_view(path).copy(address.sun_path, sizeof address.sun_path);
  if (path[0] == '@') address.sun_path[0] = '\0';  // An abstract socket.
  const Descriptor sender(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sendto(sender.get(), state.data(), state.size(), MSG_NOSIGNAL, reinterpret_cast<const sockaddr*>(&address),
         offsetof(sockaddr_un, sun_path) + length);
}

std::chrono::milliseconds watchdog_pause() {
  // Several checks fit in the watchdog's timeout, so one slow moment does not end the daemon.
  constexpr int kChecksPerTimeout = 5;
  const std::chrono::microseconds timeout(number_in_environment("WATCHDOG_USEC"));
  if (timeout.count() <= 0) return std::chrono::minutes(1);
  return std::chrono::ceil<std::chrono::milliseconds>(timeout / kChecksPerTimeout);
}

Descriptor activated_socket() {
  const auto count = passed_descriptors();
  if (count == 0) return Descriptor();
  if (count != 1 || option_of_passed_socket(SO_TYPE) != SOCK_STREAM ||
      option_of_passed_socket(SO_ACCEPTCONN) == 0) {
    throw Error(Fault::config, "thresher.socket must have exactly one ListenStream, and Accept=no");
  }
  // A copy, since the original must outlast a failed start.
  Descriptor copy(fcntl(kFirstPassedDescriptor, F_DUPFD_CLOEXEC, 0));
  if (!copy) throw system_failure("cannot use the socket from systemd", errno);
  return copy;
}

void turn_away_waiting_connections() {
  if (passed_descriptors() < 1) return;
  pollfd listener{kFirstPassedDescriptor, POLLIN, 0};
  while (poll(&listener, 1, 0) == 1 && Descriptor(accept4(listener.fd, nullptr, nullptr, SOCK_CLOEXEC))) {
  }
}

}  // namespace thresher
