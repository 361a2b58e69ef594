#include "daemon/signals.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "core/error.hpp"

namespace thresher {
namespace {

// Never closed: a signal can come at any time.
std::array<int, 2> signal_pipe;

void note_signal(int number) {
  const int saved = errno;
  const Signal signal = number == SIGHUP ? Signal::reload : Signal::stop;
  [[maybe_unused]] const auto written = write(signal_pipe[1], &signal, sizeof signal);
  errno = saved;
}

}  // namespace

// A handler rather than a signalfd: Linux offers a signal first to the main thread unless that blocks it,
// which keeps it from the thread in which libmilter waits for the same three.
void catch_signals() {
  if (pipe2(signal_pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0)
    throw system_failure("cannot make a pipe", errno);
  for (const int number : {SIGHUP, SIGTERM, SIGINT}) std::signal(number, note_signal);
  std::signal(SIGPIPE, SIG_IGN);
}

Signal wait_for_signal(std::chrono::milliseconds timeout) {
  pollfd readable{.fd = signal_pipe[0], .events = POLLIN};
  poll(&readable, 1, static_cast<int>(timeout.count()));
  Signal signal{};
  return read(signal_pipe[0], &signal, sizeof signal) == sizeof signal ? signal : Signal::none;
}

}  // namespace thresher
