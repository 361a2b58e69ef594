#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace thresher {

/// A SIMD vector of sixteen bytes, for any processor. A comparison gives 0 or -1 in each lane.
using Lanes = signed char __attribute__((vector_size(16)));

inline Lanes load_lanes(const char* bytes) {
  Lanes lanes;
  std::memcpy(&lanes, bytes, sizeof(lanes));
  return lanes;
}

/// The place of the first lane that is not 0, or 16.
inline std::size_t first_set(Lanes lanes) {
  static_assert(std::endian::native == std::endian::little);
  const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(lanes);
  const int low_zeros = std::countr_zero(low);
  return (low_zeros + (low_zeros / 64) * std::countr_zero(high)) / 8;
}

}  // namespace thresher
