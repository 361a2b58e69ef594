#pragma once

#include <array>

#include "core/hash_key.hpp"
#include "core/mail/message.hpp"

namespace thresher {

using Digest = std::array<char, 16>;

/// Identifies a message. It is the same in the milter and after delivery, whatever was added, refolded or
/// tagged on the way.
Digest digest_of(const Message& message, HashKey key);

}  // namespace thresher
