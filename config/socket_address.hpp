#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace thresher {

/// A Unix socket if it has a path, and otherwise a TCP port.
struct SocketAddress {
  std::string path;
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;

  bool operator==(const SocketAddress&) const = default;
};

/// Reads "unix:PATH", "inet:PORT" (loopback) and "inet:PORT@HOST", as well as Sendmail's "local:" and
/// "inet6:" and Postfix's "inet:HOST:PORT". Throws an Error that shows the right form.
SocketAddress parse_socket_address(std::string_view text);
std::string to_string(const SocketAddress& address);

}  // namespace thresher
