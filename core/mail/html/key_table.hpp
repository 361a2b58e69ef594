#pragma once

#include <array>
#include <cstdint>

namespace thresher {

/// The slot whose `key` is this one or else a free one (0), or null if there is none near its place. Bounded
/// probing keeps look-ups quick even for keys chosen to collide.
template <class Slot, std::size_t size>
Slot* find_slot(std::array<Slot, size>& table, std::uint64_t key) {
  constexpr std::size_t kMaxProbes = 16;
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  const std::size_t place = (key ^ key >> 32) * kGoldenRatio >> 48;
  for (std::size_t probe = 0; probe < kMaxProbes; ++probe) {
    Slot& slot = table[(place + probe) % size];
    if (slot.key == key || slot.key == 0) return &slot;
  }
  return nullptr;
}

}  // namespace thresher
