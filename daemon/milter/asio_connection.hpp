#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/intrusive/list.hpp>
#include <span>

#include "daemon/milter/protocol.hpp"
#include "platform/descriptor.hpp"

namespace thresher {

/// Asio only says when a socket is ready. Reading it ourselves lets a thread's connections share one buffer.
using WatchedSocket = boost::asio::posix::basic_stream_descriptor<boost::asio::io_context::executor_type>;

/// One connection of the Asio engine. It lives for as long as it waits for something.
class AsioConnection
    : public std::enable_shared_from_this<AsioConnection>,
      public boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>> {
 public:
  using Clock = std::chrono::steady_clock;

  /// What the connections of one thread share.
  struct LoopState {
    SharedMilterState& shared;
    boost::asio::io_context& events;
    boost::asio::thread_pool& workers;  ///< They judge large messages, so that the loop is not held up.
    std::span<char> buffer;
    bool tcp;
  };

  AsioConnection(const LoopState& loop, Descriptor socket);

  void start() { run_guarded(&AsioConnection::read); }
  /// An `idle_timeout` of zero is off.
  void close_if_overdue(Clock::time_point time, Duration idle_timeout);

 private:
  using Handler = void (AsioConnection::*)();

  void run_guarded(Handler handler);
  void await(WatchedSocket::wait_type event, Handler handler);
  void read();
  void process(std::string_view input);
  void process_early_input() { process(std::exchange(early_input_, {})); }
  void end_message() { protocol_.end_message(output_); }
  void end_message_on_worker();
  void write();

  const LoopState& loop_;
  WatchedSocket socket_;
  MilterProtocol protocol_;
  std::string output_;
  std::size_t written_ = 0;
  std::string early_input_;  ///< What came after the end of a message, before our reply to it.
  bool is_with_worker_ = false;
  /// When it last was between messages with nothing half sent.
  Clock::time_point last_idle_ = Clock::now();
};

}  // namespace thresher
