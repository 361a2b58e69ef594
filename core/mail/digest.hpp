#pragma once

#include <array>
#include <string_view>

#include "core/hash_key.hpp"
#include "core/mail/message.hpp"

namespace thresher {

using Digest = std::array<char, 16>;

/// Sendmail adds a missing Date or From after the milter has seen the message. So the X-Thresher header names
/// those that were missing, as in "lacked=date,from", and the digest leaves them out.
inline constexpr std::array<std::string_view, 2> kSuppliedHeaders{"date", "from"};
inline constexpr std::string_view kLackedField = "lacked=";

/// Identifies a message. It is the same in the milter and after delivery, whatever was added, refolded or
/// tagged on the way.
Digest digest_of(const Message& message, HashKey key);

}  // namespace thresher
