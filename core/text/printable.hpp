#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// Makes any bytes safe for one line of a terminal or log: control characters, line separators,
/// direction overrides and invalid UTF-8 become `\xNN`.
std::string printable(std::string_view bytes);

/// The longest start of UTF-8 text that has at most `bytes` bytes and ends on a whole character.
std::string_view first_bytes(std::string_view text, std::size_t bytes);

}  // namespace thresher
