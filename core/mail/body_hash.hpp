#pragma once

#include <cstdint>
#include <string_view>

namespace thresher {

// Both functions return `hash` with the content of one more part added. They ignore the bytes that delivery
// can add: white space where it breaks a long line (Sendmail also adds "!"), and ">" before "From ".

std::uint64_t hash_text(std::string_view text, std::uint64_t hash);

/// Hashing all of a large attachment takes too long, so this uses its size, the sum of its bytes and its
/// ends.
std::uint64_t hash_attachment(std::string_view encoded, std::uint64_t hash);

}  // namespace thresher
