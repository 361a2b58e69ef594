#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <thread>

#include "config/settings.hpp"
#include "daemon/socket.hpp"
#include "service/json.hpp"

namespace thresher {

SocketAddress control_address(const Settings& settings);

/// Sends "status" or "reload" to the daemon that runs with these settings, and returns its answer.
/// Throws the daemon's own Error if it refuses, and `Fault::unavailable` if none is running.
Json ask_daemon(const Settings& settings, std::string_view request);

/// The socket behind `ask_daemon`, open only to the daemon's user and root. A request is a line, and the
/// answer is JSON. If the socket cannot be made, that is logged and the daemon does without.
class ControlServer {
 public:
  /// Runs on the server's thread. What it throws goes to the client.
  using Handler = std::function<Json(std::string_view request)>;

  ControlServer(const Settings& settings, Handler handler);
  ~ControlServer();

 private:
  struct Client {
    Descriptor socket;
    std::string request;
  };

  void serve();
  void admit();
  /// Answers once the request is complete. Returns whether the connection can be closed.
  bool read_request(Client& client) const;
  Json answer(std::string_view request) const;

  Handler handler_;
  std::optional<Listener> listener_;
  std::deque<Client> clients_;
  std::thread thread_;
};

}  // namespace thresher
