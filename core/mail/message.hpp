#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace thresher {

/// A message is judged on this many of its first bytes.
inline constexpr std::size_t kMaxMessageBytes = std::size_t{32} << 20;

struct Header {
  std::string name;   ///< In lower case.
  std::string value;  ///< Unfolded, decoded, trimmed, valid UTF-8.
};

/// A message as its reader sees it. All text is valid UTF-8.
struct Message {
  std::vector<Header> headers;
  std::string text;

  /// The first header with this lower-case name, or nothing.
  std::string_view header(std::string_view name) const;
};

/// Accepts any bytes, in time and memory linear in their number.
Message parse_message(std::string_view bytes);

/// False for bytes that do not begin with a mail header, such as an encrypted or binary file.
bool looks_like_mail(std::string_view bytes);

/// The address in From, in lower case and without the display name. Empty if there is none.
std::string sender_address(const Message& message);

/// When the message arrived, by its newest Received header or else its Date.
std::optional<Time> arrival_time(const Message& message);

}  // namespace thresher
