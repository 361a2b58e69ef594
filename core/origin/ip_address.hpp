#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace thresher {

/// An IPv6 address, or an IPv4 address mapped into one.
using IpAddress = std::array<unsigned char, 16>;

inline constexpr int kAddressBits = 128;
/// How many bits come before a mapped IPv4 address.
inline constexpr int kIpv4PrefixBits = 96;

/// Also accepts the brackets and the "IPv6:" that mail servers put around an address.
std::optional<IpAddress> parse_ip_address(std::string_view text);
std::string format_ip_address(const IpAddress& address);

struct Network {
  IpAddress base{};
  int prefix_bits = 0;

  bool contains(const IpAddress& address) const;
};

bool is_in_any(std::span<const Network> networks, const IpAddress& address);
bool is_ipv4(const IpAddress& address);
bool is_loopback(const IpAddress& address);
/// Loopback, private and link-local addresses, from which no mail arrives over the Internet.
bool is_internal(const IpAddress& address);

}  // namespace thresher
