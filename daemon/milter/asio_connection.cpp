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
// A mail server waits for our reply, so it sends next to nothing after the end of a message.
constexpr std::size_t kMostEarlyBytes = 4 << 10;

constexpr std::chrono::seconds kTimeToNegotiate{30};
constexpr std::chrono::minutes kTimeToTransfer{5};

void log_hang_up(std::string_view cause) {
  log(Level::warning, "closed a milter connection: " + std::string(cause));
}

}  // namespace

AsioConnection::AsioConnection(const LoopState& loop, Descriptor socket)
    : loop_(loop), socket_(loop.events, socket.get()), protocol_(loop.shared) {
  socket.release();
}

void AsioConnection::close_if_overdue(Clock::time_point time, Duration idle_timeout) {
  if (is_with_worker_ || !socket_.is_open()) return;
  const bool in_transfer = protocol_.in_transfer() || !output_.empty();
  Duration timeout = idle_timeout == Duration::zero() ? Duration::max() : idle_timeout;
  if (in_transfer) timeout = std::min<Duration>(timeout, kTimeToTransfer);
  if (!protocol_.negotiated()) timeout = std::min(timeout, kTimeToNegotiate);
  if (std::chrono::floor<Duration>(time - last_idle_) < timeout) return;
  log_hang_up(in_transfer ? "it was too slow" : "it was silent for too long");
  boost::system::error_code ignored;
  socket_.close(ignored);
}

void AsioConnection::run_guarded(Handler handler) {
  try {
    (this->*handler)();
  } catch (const std::exception& error) {
    log_hang_up(cause_of(error));
  }
}

void AsioConnection::await(WatchedSocket::wait_type event, Handler handler) {
  socket_.async_wait(event, [self = shared_from_this(), handler](const boost::system::error_code& error) {
    if (!error && self->socket_.is_open()) self->run_guarded(handler);
  });
}

void AsioConnection::read() {
  const auto size = recv(socket_.native_handle(), loop_.buffer.data(), loop_.buffer.size(), 0);
  if (size < 0 && errno == EAGAIN) return await(WatchedSocket::wait_read, &AsioConnection::read);
  if (size > 0) process({loop_.buffer.data(), static_cast<std::size_t>(size)});
}

void AsioConnection::process(std::string_view input) {
  // A transfer is timed from its start, so that a slow sender cannot hold memory for ever.
  if (!protocol_.in_transfer()) last_idle_ = Clock::now();
  const MilterProtocol::Next next = protocol_.receive(input, output_);
  if (next == MilterProtocol::Next::close) return;
  if (next == MilterProtocol::Next::end_message) {
    if (input.size() > kMostEarlyBytes) throw Error(Fault::bad_data, "it did not wait for the verdict");
    early_input_ = input;
    last_idle_ = Clock::now();
    if (protocol_.message_size() > kLargestInlineMessage) return end_message_on_worker();
    end_message();
  } else if (loop_.tcp && output_.empty()) {
    // With no reply to carry it, the acknowledgement would wait 40 ms, and the server's next packet with it.
    const int on = 1;
    setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_QUICKACK, &on, sizeof on);
  }
  write();
}

void AsioConnection::end_message_on_worker() {
  is_with_worker_ = true;
  post(loop_.workers, [self = shared_from_this()]() mutable {
    self->run_guarded(&AsioConnection::end_message);
    // Moved, so that the connection is never destroyed on this thread.
    auto& events = self->loop_.events;
    post(events, [self = std::move(self)] {
      self->is_with_worker_ = false;
      if (!self->output_.empty()) self->run_guarded(&AsioConnection::write);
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
  if (early_input_.empty()) return await(WatchedSocket::wait_read, &AsioConnection::read);
  await(WatchedSocket::wait_write, &AsioConnection::process_early_input);
}

}  // namespace thresher
