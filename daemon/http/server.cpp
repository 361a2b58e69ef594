#include "daemon/http/server.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <thread>

#include "core/error.hpp"
#include "daemon/http/connection.hpp"
#include "daemon/socket.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

using boost::asio::ip::tcp;

constexpr std::size_t kMostHttpConnections = 100;
constexpr std::size_t kApiThreads = 3;
constexpr std::chrono::milliseconds kPauseWithoutDescriptors{100};

// The URL has a numeric address, since localhost may also stand for one that somebody else listens on.
std::string url_of(const tcp::endpoint& endpoint) {
  const auto address = endpoint.address();
  const bool any = address.is_unspecified();
  if (address.is_v4())
    return fmt::format("http://{}:{}/", any ? "127.0.0.1" : address.to_string(), endpoint.port());
  return fmt::format("http://[{}]:{}/", any ? "::1" : address.to_string(), endpoint.port());
}

}  // namespace

class HttpServer::Loop {
 public:
  Loop(const SocketAddress& address, Dispatch dispatch)
      : state_{.dispatch = std::move(dispatch), .pool_for = std::bind_front(&Loop::pool_for, this)} {
    const Listener listener(address);
    // Asio asks the socket for its family whenever that matters, so IPv6 works as well.
    acceptor_.assign(tcp::v4(), fcntl(listener.descriptor(), F_DUPFD_CLOEXEC, 0));
    url_ = url_of(acceptor_.local_endpoint());
    accept();
    thread_ = std::thread([this] { run(); });
  }

  ~Loop() {
    io_.stop();
    thread_.join();
    // Only once no worker runs may the connections that wait for one be destroyed.
    for (auto* pool : {&api_, &monitoring_}) pool->stop();
    for (auto* pool : {&api_, &monitoring_}) pool->join();
  }

  const std::string& url() const { return url_; }

 private:
  boost::asio::thread_pool& pool_for(WorkerPool pool) { return pool == WorkerPool::api ? api_ : monitoring_; }

  // A failure ends the one connection whose handler it came from, and never the daemon.
  void run() {
    while (!io_.stopped()) {
      try {
        io_.run();
      } catch (const std::exception& error) {
        log(Level::error, std::string("web server: ") + cause_of(error));
      }
    }
  }

  void accept() {
    acceptor_.async_accept([this](boost::system::error_code error, tcp::socket socket) {
      if (error) return pause_accepting();
      accept();
      const bool has_room = state_.connections.size() < kMostHttpConnections || evict_oldest();
      const auto connection = std::make_shared<HttpConnection>(std::move(socket), state_);
      if (has_room) return connection->start();
      connection->turn_away(refusal(HttpStatus::unavailable, "too many requests at once; try again"));
    });
  }

  void pause_accepting() {
    evict_oldest();
    pause_.expires_after(kPauseWithoutDescriptors);
    pause_.async_wait([this](boost::system::error_code) { accept(); });
  }

  // This keeps clients without the token from locking out the others by holding connections open.
  bool evict_oldest() { return std::ranges::any_of(state_.connections, &HttpConnection::evict); }

  HttpServerState state_;
  boost::asio::io_context io_{1};
  tcp::acceptor acceptor_{io_};
  boost::asio::steady_timer pause_{io_};
  boost::asio::thread_pool api_{kApiThreads};
  boost::asio::thread_pool monitoring_{1};
  std::string url_;
  std::thread thread_;
};

HttpServer::HttpServer(const SocketAddress& address, Dispatch dispatch)
    : loop_(std::make_unique<Loop>(address, std::move(dispatch))) {}

HttpServer::~HttpServer() = default;

const std::string& HttpServer::url() const {
  return loop_->url();
}

}  // namespace thresher
