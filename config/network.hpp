#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace thresher {

/// An IPv6 address, or an IPv4 address mapped into one.
using IpAddress = std::array<unsigned char, 16>;

/// Also accepts the brackets and the "IPv6:" that mail servers put around an address.
std::optional<IpAddress> parse_ip_address(std::string_view text);
std::string format_ip_address(const IpAddress& address);

struct Network {
  IpAddress base{};
  int prefix_bits = 0;

  bool contains(const IpAddress& address) const;
};

/// "192.0.2.0/24", "[2001:db8::]/32" or one address. Throws an Error that shows the right form.
Network parse_network(std::string_view text);

}  // namespace thresher
