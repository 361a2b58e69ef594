#pragma once

// Include this only within daemon/http, because Asio and Beast are slow to compile.

#include <array>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <list>
#include <memory>

#include "daemon/http/exchange.hpp"

namespace thresher {

class HttpConnection;

/// What a server's connections share. Only the server's own thread touches it.
struct HttpServerState {
  Dispatch dispatch;
  std::function<boost::asio::thread_pool&(WorkerPool)> pool_for;
  std::list<HttpConnection*> connections;  ///< The one that began a request longest ago comes first.
  std::uint64_t body_bytes = 0;            ///< Set aside for the bodies under way.
};

/// One client's requests, in turn. It lives for as long as it reads, writes or has work under way.
class HttpConnection : public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(boost::asio::ip::tcp::socket socket, HttpServerState& server);
  ~HttpConnection();

  void start() { await_request(); }
  /// Answers without reading a request, and closes.
  void turn_away(const Response& response) { respond(response); }
  /// Closes it, unless it carries a request that was accepted. Returns whether it did.
  bool evict();

 private:
  static constexpr std::size_t kReadSize = 16 << 10;

  void await_request();
  void parse();
  void read_more();
  /// Returns whether the request is still to be answered.
  bool admit();
  std::optional<Response> check_room_for(const Work& work, std::uint64_t body_size) const;
  void run_on_worker();
  void respond(const Response& response);
  void drain();
  void set_deadline(std::chrono::seconds time);
  void release_body();
  void close();

  boost::asio::ip::tcp::socket socket_;
  boost::asio::steady_timer deadline_;
  HttpServerState& server_;
  std::list<HttpConnection*>::iterator place_;
  std::array<char, kReadSize> piece_{};
  std::string unparsed_;
  std::optional<boost::beast::http::request_parser<boost::beast::http::string_body>> parser_;
  Request request_;
  std::optional<Work> work_;
  std::uint64_t body_bytes_ = 0;
  std::string output_;
};

}  // namespace thresher
