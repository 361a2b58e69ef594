#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace thresher {

// A mail server breaks the lines that exceed its limit, even within a word or a tag. It begins the rest
// with a space, and Sendmail also ends the piece before it with "!".

/// The length of the longest line, without its line end. Nothing if that is within the usual limits.
std::optional<std::size_t> longest_breakable_line(std::string_view bytes);

/// The message with those breaks undone, given how long its longest line was before delivery. Nothing if that
/// line is still whole.
std::optional<std::string> join_broken_lines(std::string_view bytes, std::size_t longest_before);

/// Text that Sendmail has converted from base64, without the line ends that it put wherever its buffer was
/// full.
std::string join_converted_lines(std::string_view text);

}  // namespace thresher
