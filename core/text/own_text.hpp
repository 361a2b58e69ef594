#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// What the sender wrote, out of a message's text: no quoted lines or their introductions, no earlier
/// message, signature or list footer. Gives at most `max_bytes`, and reads no further than it must.
std::string own_text(std::string_view text, std::size_t max_bytes);

}  // namespace thresher
