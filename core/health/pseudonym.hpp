#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/hash_key.hpp"

namespace thresher {

/// SipHash-2-4. Unlike the hashes that are stored, its results can be published without giving the key away.
std::uint64_t sip_hash(std::uint64_t first_key, std::uint64_t second_key, std::string_view bytes);

/// Twelve hexadecimal digits that stand for a user. Without the key, nobody can test a guess at the name.
std::string pseudonym_of(std::string_view user, HashKey key);

}  // namespace thresher
