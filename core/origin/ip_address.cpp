#include "core/origin/ip_address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kIpv4Offset = kIpv4PrefixBits / CHAR_BIT;

constexpr Network ipv4_network(unsigned char first, unsigned char second, int bits) {
  return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, first, second}, kIpv4PrefixBits + bits};
}

constexpr Network kIpv4 = ipv4_network(0, 0, 0);
constexpr std::array kLoopbackNetworks{
    ipv4_network(127, 0, 8), Network{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}, kAddressBits}};
constexpr std::array kPrivateNetworks{ipv4_network(10, 0, 8),     ipv4_network(172, 16, 12),
                                      ipv4_network(192, 168, 16), ipv4_network(100, 64, 10),
                                      ipv4_network(169, 254, 16), Network{{0xfc}, 7},
                                      Network{{0xfe, 0x80}, 10}};

}  // namespace

std::optional<IpAddress> parse_ip_address(std::string_view text) {
  constexpr std::string_view kTag = "ipv6:";
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (ascii::starts_with(text, kTag)) text.remove_prefix(kTag.size());
  std::array<char, INET6_ADDRSTRLEN> bare{};
  if (text.copy(bare.data(), bare.size() - 1) < text.size()) return std::nullopt;
  IpAddress address = kIpv4.base;
  const bool valid = inet_pton(AF_INET, bare.data(), &address[kIpv4Offset]) == 1 ||
                     inet_pton(AF_INET6, bare.data(), address.data()) == 1;
  return valid ? std::optional(address) : std::nullopt;
}

std::string format_ip_address(const IpAddress& address) {
  if (is_ipv4(address)) return fmt::format("{}.{}.{}.{}", address[12], address[13], address[14], address[15]);
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(AF_INET6, address.data(), text.data(), text.size());
}

bool Network::contains(const IpAddress& address) const {
  const int whole_bytes = prefix_bits / CHAR_BIT;
  const int more_bits = prefix_bits % CHAR_BIT;
  return std::equal(base.begin(), base.begin() + whole_bytes, address.begin()) &&
         (more_bits == 0 || (base.at(whole_bytes) ^ address.at(whole_bytes)) >> (CHAR_BIT - more_bits) == 0);
}

bool is_in_any(std::span<const Network> networks, const IpAddress& address) {
  return std::ranges::any_of(networks, [&](const Network& network) { return network.contains(address); });
}

bool is_ipv4(const IpAddress& address) {
  return kIpv4.contains(address);
}

bool is_loopback(const IpAddress& address) {
  return is_in_any(kLoopbackNetworks, address);
}

bool is_internal(const IpAddress& address) {
  return is_loopback(address) || is_in_any(kPrivateNetworks, address);
}

}  // namespace thresher
