#pragma once

#include <memory>

#include "config/socket_address.hpp"
#include "daemon/http/exchange.hpp"

namespace thresher {

/// Serves HTTP/1.1 on threads of its own, from its construction to its destruction.
class HttpServer {
 public:
  /// Throws if it cannot listen there.
  HttpServer(const SocketAddress& address, Dispatch dispatch);
  ~HttpServer();

  /// "http://127.0.0.1:8425/": an address at which this server, and no other process, answers.
  const std::string& url() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace thresher
