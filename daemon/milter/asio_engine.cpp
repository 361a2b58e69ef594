#include <fcntl.h>
#include <sys/socket.h>

#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>
#include <thread>

#include "core/error.hpp"
#include "daemon/milter/asio_connection.hpp"
#include "daemon/milter/engine.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

// Every idle loop wakes for each new connection, and four judge more mail than any server delivers.
constexpr unsigned kMostLoops = 4;
constexpr unsigned kWorkerThreads = 2;
constexpr std::size_t kReadBytes = 128 << 10;
constexpr std::chrono::milliseconds kTick{500};

/// A thread that accepts connections and serves them to their end.
class Loop {
 public:
  Loop(SharedMilterState& shared, const Listener& listener, boost::asio::thread_pool& workers)
      : state_{shared, events_, workers, buffer_, listener.address().port != 0},
        listener_(events_, fcntl(listener.descriptor(), F_DUPFD_CLOEXEC, 0)) {
    await_connection();
    tick();
    thread_ = std::thread([this] { events_.run(); });
  }
  ~Loop() { stop(); }

  void stop() {
    events_.stop();
    if (thread_.joinable()) thread_.join();
  }

  void stop_accepting() {
    accepting_ = false;
    post(events_, [this] { listener_.close(); });
  }

  bool responsive() {
    if (!answered_.exchange(false)) return false;
    post(events_, [this] { answered_ = true; });
    return true;
  }

 private:
  void await_connection() {
    if (!accepting_) return;
    listener_.async_wait(WatchedSocket::wait_read, [this](const boost::system::error_code&) {
      if (!accepting_) return;
      try {
        accept_one();
        await_connection();
      } catch (const std::exception& error) {
        // Out of descriptors or memory: the listener stays ready, so trying again at once would spin.
        failures_.failed(cause_of(error));
        paused_ = true;
      }
    });
  }

  // One at a time, which spreads a burst over the loops.
  void accept_one() {
    Descriptor socket(accept4(listener_.native_handle(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket && (errno == EAGAIN || errno == ECONNABORTED)) return;
    if (!socket) throw system_failure("accept", errno);
    failures_.succeeded();
    const auto connection = std::make_shared<AsioConnection>(state_, std::move(socket));
    if (!state_.shared.admit()) return;
    connections_.push_back(*connection);
    connection->start();
  }

  void tick() {
    if (std::exchange(paused_, false)) await_connection();
    const Duration idle_timeout = state_.shared.filter.settings()->milter.idle_timeout;
    const auto time = AsioConnection::Clock::now();
    for (AsioConnection& connection : connections_) connection.close_if_overdue(time, idle_timeout);
    timer_.expires_after(kTick);
    timer_.async_wait([this](const boost::system::error_code&) { tick(); });
  }

  boost::asio::io_context events_{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE_IO};  // Other threads only post to it.
  std::vector<char> buffer_ = std::vector<char>(kReadBytes);
  const AsioConnection::LoopState state_;
  WatchedSocket listener_;
  boost::asio::steady_timer timer_{events_};
  boost::intrusive::list<AsioConnection, boost::intrusive::constant_time_size<false>> connections_;
  FailureLog failures_{"accepting milter connections"};
  bool paused_ = false;
  std::atomic<bool> accepting_ = true;
  std::atomic<bool> answered_ = true;
  std::thread thread_;
};

class AsioEngine final : public Engine {
 public:
  AsioEngine(SharedMilterState& shared, const Listener& listener) {
    const unsigned count = std::clamp(std::thread::hardware_concurrency(), 1U, kMostLoops);
    while (loops_.size() < count) loops_.emplace_back(shared, listener, workers_);
  }

  // The loops and the workers post to each other, so all of them stop before any is destroyed.
  ~AsioEngine() override {
    for (Loop& loop : loops_) loop.stop();
    workers_.stop();
    workers_.join();
  }

  void stop_accepting() override {
    for (Loop& loop : loops_) loop.stop_accepting();
  }

  bool responsive() override {
    return std::ranges::all_of(loops_, [](Loop& loop) { return loop.responsive(); });
  }

 private:
  std::list<Loop> loops_;
  boost::asio::thread_pool workers_{kWorkerThreads};
};

}  // namespace

std::unique_ptr<Engine> start_asio_engine(SharedMilterState& shared, const Listener& listener) {
  return std::make_unique<AsioEngine>(shared, listener);
}

}  // namespace thresher
