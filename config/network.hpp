#pragma once

#include <string_view>

#include "core/origin/ip_address.hpp"

namespace thresher {

/// "192.0.2.0/24", "[2001:db8::]/32" or one address. Throws an Error that shows the right form.
Network parse_network(std::string_view text);

}  // namespace thresher
