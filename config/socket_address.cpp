#include "config/socket_address.hpp"

#include <fmt/core.h>

#include <limits>

#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {

SocketAddress parse_socket_address(std::string_view text) {
  const auto colon = text.find(':');
  const std::string family = ascii::lower(text.substr(0, colon));
  const std::string_view rest = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  if ((family == "unix" || family == "local") && !rest.empty()) return {.path = std::string(rest)};

  std::string_view host = family == "inet6" ? "::1" : "127.0.0.1";
  std::string_view port = rest;
  if (const auto at = rest.find('@'); at != std::string_view::npos) {
    port = rest.substr(0, at);
    host = rest.substr(at + 1);
  } else if (const auto last = rest.rfind(':'); last != std::string_view::npos) {
    host = rest.substr(0, last);
    port = rest.substr(last + 1);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if ((family != "inet" && family != "inet6") || host.empty() || port.empty()) {
    throw Error(Fault::config,
                fmt::format("expected unix:PATH, inet:PORT or inet:PORT@HOST, not \"{}\"", text));
  }
  return {
      .host = std::string(host),
      .port = static_cast<std::uint16_t>(parse_count(port, 1, std::numeric_limits<std::uint16_t>::max()))};
}

std::string to_string(const SocketAddress& address) {
  return address.path.empty() ? fmt::format("inet:{}@{}", address.port, address.host)
                              : "unix:" + address.path;
}

}  // namespace thresher
