#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <string_view>

#include "config/socket_address.hpp"
#include "platform/descriptor.hpp"

namespace thresher {

/// A non-blocking listening socket. A Unix socket's path may be of any length; its file starts out open
/// to its owner alone, and is removed with this object.
class Listener {
 public:
  /// Replaces a socket file that nobody listens on. Throws if it is live, or not a socket.
  explicit Listener(const SocketAddress& address);
  /// Takes over a socket that already listens, and leaves its file alone.
  explicit Listener(Descriptor socket);
  ~Listener();
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;

  int descriptor() const { return socket_.get(); }
  const SocketAddress& address() const { return address_; }

 private:
  void prepare();

  SocketAddress address_;
  Descriptor socket_;
  ino_t own_file_ = 0;
};

/// A blocking connection whose every step gives up after `timeout`. Throws `Fault::unavailable` if nothing
/// listens there, and `Fault::permission` if this user may not connect.
Descriptor connect_to(const SocketAddress& address, std::chrono::seconds timeout);

void set_timeout(const Descriptor& socket, std::chrono::seconds timeout);
void send_all(const Descriptor& socket, std::string_view bytes);
/// Waits for some bytes. Empty when the other side has closed.
std::string receive_some(const Descriptor& socket);

}  // namespace thresher
