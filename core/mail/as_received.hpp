#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/mail/message.hpp"

namespace thresher {

// Our own server changes a message after the milter has seen it. The milter notes in X-Thresher what could
// not be worked out afterwards, so that the stored copy can be read as it was received.

/// Sendmail adds these if they are missing. X-Thresher names the missing ones, as in "lacked=date,from".
inline constexpr std::array<std::string_view, 2> kSuppliedHeaders{"date", "from"};
inline constexpr std::string_view kLackedField = "lacked=";
/// Listed among the lacked headers if the envelope sender was a bare name, which the server then completes.
inline constexpr std::string_view kLackedSenderDomain = "sender-domain";

/// If a line is long enough to be broken, X-Thresher gives the length of the longest, as in "longest=4096".
inline constexpr std::string_view kLongestLineField = "longest=";

std::optional<std::size_t> longest_line_as_received(const Message& message);

void remove_supplied_headers(Message& message);

/// The transfer encoding of plain text that Sendmail has since converted to 8bit, or nothing. Needs only
/// headers.
std::string_view encoding_before_conversion(const Message& message);

/// Whether Sendmail would convert the message to 8bit. That also moves Content-Transfer-Encoding to the end.
bool is_convertible_to_8bit(const Message& message);

/// The value of a header such as From, with the quotes that Sendmail puts around a name like J. O'Neil.
std::string with_quoted_name(std::string_view addresses);

}  // namespace thresher
