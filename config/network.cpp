#include "config/network.hpp"

#include <fmt/core.h>

#include "config/quantity.hpp"
#include "core/error.hpp"

namespace thresher {

Network parse_network(std::string_view text) {
  const auto slash = text.find('/');
  const std::string_view written = text.substr(0, slash);
  const auto base = parse_ip_address(written);
  if (!base) {
    throw Error(Fault::config,
                fmt::format("expected a network such as 192.0.2.0/24 or 2001:db8::/32, not \"{}\"", text));
  }
  if (slash == std::string_view::npos) return {*base, kAddressBits};
  const int implied = written.find(':') == std::string_view::npos ? kIpv4PrefixBits : 0;
  return {*base, implied + static_cast<int>(parse_count(text.substr(slash + 1), 0, kAddressBits - implied))};
}

}  // namespace thresher
