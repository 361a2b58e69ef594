#include "config/network.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kIpv4Offset = 12;
constexpr Network kIpv4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, kIpv4Offset* CHAR_BIT};
constexpr int kAddressBits = sizeof(IpAddress) * CHAR_BIT;

}  // namespace

std::optional<IpAddress> parse_ip_address(std::string_view text) {
  constexpr std::string_view kTag = "ipv6:";
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  if (ascii::starts_with(text, kTag)) text.remove_prefix(kTag.size());
  const std::string bare(text);
  IpAddress address = kIpv4.base;
  const bool valid = inet_pton(AF_INET, bare.c_str(), &address[kIpv4Offset]) == 1 ||
                     inet_pton(AF_INET6, bare.c_str(), address.data()) == 1;
  return valid ? std::optional(address) : std::nullopt;
}

std::string format_ip_address(const IpAddress& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return kIpv4.contains(address) ? inet_ntop(AF_INET, &address[kIpv4Offset], text.data(), text.size())
                                 : inet_ntop(AF_INET6, address.data(), text.data(), text.size());
}

bool Network::contains(const IpAddress& address) const {
  const int whole_bytes = prefix_bits / CHAR_BIT;
  const int more_bits = prefix_bits % CHAR_BIT;
  return std::equal(base.begin(), base.begin() + whole_bytes, address.begin()) &&
         (more_bits == 0 || (base.at(whole_bytes) ^ address.at(whole_bytes)) >> (CHAR_BIT - more_bits) == 0);
}

Network parse_network(std::string_view text) {
  const auto slash = text.find('/');
  const std::string_view written = text.substr(0, slash);
  const auto base = parse_ip_address(written);
  if (!base) {
    throw Error(Fault::config,
                fmt::format("expected a network such as 192.0.2.0/24 or 2001:db8::/32, not \"{}\"", text));
  }
  if (slash == std::string_view::npos) return {*base, kAddressBits};
  const int implied = written.find(':') == std::string_view::npos ? kIpv4.prefix_bits : 0;
  return {*base, implied + static_cast<int>(parse_count(text.substr(slash + 1), 0, kAddressBits - implied))};
}

}  // namespace thresher
