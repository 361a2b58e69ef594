#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/features/features.hpp"

namespace thresher {

/// The numbers that a `SlotIndex` has given to a list of ids.
using Slots = std::vector<std::uint32_t>;

/// Numbers feature ids from zero, in the order in which it first meets them. It is a hash table with open
/// addressing, whose cells lie nearly in the order of the ids. Against std::unordered_map and std::sort, it
/// takes 5 microseconds a lesson in place of 50 (a batch of 4,096 from the `sa` corpus).
class SlotIndex {
 public:
  struct Cell {
    FeatureId id = 0;
    std::uint32_t slot = kFree;
  };

  /// For this many ids in all. `slots_of` makes room too, but by copying.
  void make_room(std::size_t ids) {
    if (3 * ids <= 2 * cells_.size()) return;
    for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(std::max(2 * ids, 2 * cells_.size())))) {
      if (cell.slot != kFree) cell_for(cell.id) = cell;
    }
  }

  Slots slots_of(std::span<const FeatureId> ids) {
    make_room(size_ + ids.size());
    for (const FeatureId id : ids) __builtin_prefetch(&cells_[home_of(id)]);
    Slots slots(ids.size());
    for (std::size_t i = 0; i < ids.size(); ++i) {
      Cell& cell = cell_for(ids[i]);
      if (cell.slot == kFree) cell = {ids[i], size_++};
      slots[i] = cell.slot;
    }
    return slots;
  }

  /// Every id with its slot, sorted by id. It leaves the index empty.
  std::vector<Cell> take_sorted() {
    std::vector<Cell> cells = std::exchange(cells_, {});
    size_ = 0;
    std::erase_if(cells, [](const Cell& cell) { return cell.slot == kFree; });
    // An insertion sort, since few ids are out of place, and those not far.
    for (std::size_t next = 1; next < cells.size(); ++next) {
      for (std::size_t at = next; at > 0 && cells[at - 1].id > cells[at].id; --at)
        std::swap(cells[at - 1], cells[at]);
    }
    return cells;
  }

 private:
  static constexpr std::uint32_t kFree = UINT32_MAX;

  std::size_t home_of(FeatureId id) const { return std::uint64_t{id} * cells_.size() >> 32; }
  Cell& cell_for(FeatureId id) {
    std::size_t at = home_of(id);
    while (cells_[at].slot != kFree && cells_[at].id != id) at = at + 1 == cells_.size() ? 0 : at + 1;
    return cells_[at];
  }

  std::vector<Cell> cells_;  ///< At most two thirds full.
  std::uint32_t size_ = 0;
};

}  // namespace thresher
