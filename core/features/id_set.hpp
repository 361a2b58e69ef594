#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "core/features/features.hpp"

namespace thresher {

/// A hash set of feature ids, which are never 0 and need no further hashing. With boost::unordered_flat_set
/// in its place, parsing a message and extracting its features takes 3% longer, and 23% longer for Chinese.
class IdSet {
 public:
  explicit IdSet(std::size_t capacity) : slots_(std::bit_ceil(4 * capacity + 1)) {}

  /// Returns whether the id is new.
  bool insert(FeatureId id) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = id & mask;
    // One branch tests for both a free slot and this id, since the processor cannot predict which it is.
    while (std::min(slots_[slot], slots_[slot] ^ id) != 0) slot = (slot + 1) & mask;
    return std::exchange(slots_[slot], id) == 0;
  }

 private:
  std::vector<FeatureId> slots_;
};

}  // namespace thresher
