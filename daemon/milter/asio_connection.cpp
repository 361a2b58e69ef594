#include "daemon/milter/asio_connection.hpp"

#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/asio/post.hpp>

#include "core/error.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

// Up to this size even hostile mail is judged in milliseconds, and changing threads would cost more than it
// saves.
constexpr std::size_t kLargestInlineMessage = 128 << 10;
// A mail server waits for our reply, so it sends next to nothing ahead.
constexpr std::size_t kMostBytesAhead = 4 << 10;

constexpr std::chrono::seconds kTimeToNegotiate{30};
constexpr std::chrono::minutes kTimeToTransfer{5};

void log_hang_up(std::string_view cause) {
  log(Level::warning, "closed a milter connection: " + std::string(cause));
}

}  // namespace

AsioConnection::AsioConnection(const Home& home, Descriptor socket)
    : home_(home), socket_(home.events, socket.get()), dialogue_(home.traffic) {
  socket.release();
}

void AsioConnection::close_if_overdue(Clock::time_point time, Duration idle_timeout) {
  if (in_slow_lane_ || !socket_.is_open()) return;
  const bool in_transfer = dialogue_.in_transfer() || !output_.empty();
  Duration patience = idle_timeout == Duration::zero() ? Duration::max() : idle_timeout;
  if (in_transfer) patience = std::min<Duration>(patience, kTimeToTransfer);
  if (!dialogue_.negotiated()) patience = std::min(patience, kTimeToNegotiate);
  if (std::chrono::floor<Duration>(time - last_at_rest_) < patience) return;
  log_hang_up(in_transfer ? "it was too slow" : "it was silent for too long");
  boost::system::error_code ignored;
  socket_.close(ignored);
}

void AsioConnection::attempt(Step step) {
  try {
    (this->*step)();
  } catch (const std::exception& error) {
    log_hang_up(cause_of(error));
  }
}

void AsioConnection::await(WatchedSocket::wait_type event, Step step) {
  socket_.async_wait(event, [self = shared_from_this(), step](const boost::system::error_code& error) {
    if (!error && self->socket_.is_open()) self->attempt(step);
  });
}

void AsioConnection::read() {
  const auto size = recv(socket_.native_handle(), home_.buffer.data(), home_.buffer.size(), 0);
  if (size < 0 && errno == EAGAIN) return await(WatchedSocket::wait_read, &AsioConnection::read);
  if (size > 0) digest({home_.buffer.data(), static_cast<std::size_t>(size)});
}

void AsioConnection::digest(std::string_view input) {
  // A transfer is timed from its start, so that a trickle cannot hold on to memory.
  if (!dialogue_.in_transfer()) last_at_rest_ = Clock::now();
  const Dialogue::Next next = dialogue_.receive(input, output_);
  if (next == Dialogue::Next::close) return;
  if (next == Dialogue::Next::conclude) {
    if (input.size() > kMostBytesAhead) throw Error(Fault::bad_data, "it did not wait for the verdict");
    ahead_ = input;
    last_at_rest_ = Clock::now();
    if (dialogue_.message_size() > kLargestInlineMessage) return conclude_in_slow_lane();
    conclude();
  } else if (home_.tcp && output_.empty()) {
    // With no reply to carry it, the acknowledgement would wait 40 ms, and the server's next packet with it.
    const int on = 1;
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
  }
  write();
}

void AsioConnection::conclude_in_slow_lane() {
  in_slow_lane_ = true;
  post(home_.slow_lane, [self = shared_from_this()]() mutable {
    self->attempt(&AsioConnection::conclude);
    // Moved, so that the connection is never destroyed on this thread.
    auto& events = self->home_.events;
    post(events, [self = std::move(self)] {
      self->in_slow_lane_ = false;
      if (!self->output_.empty()) self->attempt(&AsioConnection::write);
    });
  });
}

// Nothing is read until all is written, which bounds the replies that a client can pile up.
void AsioConnection::write() {
  while (written_ < output_.size()) {
    const auto sent =
        send(socket_.native_handle(), &output_[written_], output_.size() - written_, MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN) return await(WatchedSocket::wait_write, &AsioConnection::write);
    if (sent < 0) return;
    written_ += sent;
  }
  written_ = 0;
  std::string().swap(output_);
  if (ahead_.empty()) return await(WatchedSocket::wait_read, &AsioConnection::read);
  await(WatchedSocket::wait_write, &AsioConnection::catch_up);
}

}  // namespace thresher
