#pragma once

#include <cstdint>

namespace thresher {

/// The secret of one database. It seeds every stored hash, so that senders cannot aim collisions.
enum class HashKey : std::uint64_t {};

}  // namespace thresher
