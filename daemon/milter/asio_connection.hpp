#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/basic_stream_descriptor.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/intrusive/list.hpp>
#include <span>

#include "daemon/milter/dialogue.hpp"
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
  struct Home {
    Traffic& traffic;
    boost::asio::io_context& events;
    boost::asio::thread_pool& slow_lane;
    std::span<char> buffer;
    bool tcp;
  };

  AsioConnection(const Home& home, Descriptor socket);

  void start() { attempt(&AsioConnection::read); }
  /// An `idle_timeout` of zero is off.
  void close_if_overdue(Clock::time_point time, Duration idle_timeout);

 private:
  using Step = void (AsioConnection::*)();

  void attempt(Step step);
  void await(WatchedSocket::wait_type event, Step step);
  void read();
  void digest(std::string_view input);
  void catch_up() { digest(std::exchange(ahead_, {})); }
  void conclude() { dialogue_.conclude(output_); }
  void conclude_in_slow_lane();
  void write();

  const Home& home_;
  WatchedSocket socket_;
  Dialogue dialogue_;
  std::string output_;
  std::size_t written_ = 0;
  std::string ahead_;  ///< What came after the end of a message, before our reply to it.
  bool in_slow_lane_ = false;
  /// When it last was between messages with nothing half sent.
  Clock::time_point last_at_rest_ = Clock::now();
};

}  // namespace thresher
