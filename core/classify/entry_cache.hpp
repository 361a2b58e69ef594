#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/feature_table.hpp"

namespace thresher {

/// Where the entries of a list of ids lie in a `EntryCache`.
using Slots = std::vector<std::uint32_t>;

/// Working copies of the entries that one call of `learn` touches, fetched together.
class EntryCache {
 public:
  /// For this many ids in all. `reserve` makes room too, but by copying.
  void make_room(std::size_t ids);
  /// The same id always gets the same slot. After `fetch`, only for ids that have one.
  Slots reserve(std::span<const FeatureId> ids);
  /// Looks up all that has been reserved. Call it once.
  void fetch(const EntrySource& source);

  std::span<Entry> entries() { return entries_; }
  Entry& at(std::uint32_t slot) { return entries_[slot]; }
  std::vector<Entry> copies_of(const Slots& slots) const;

  /// What differs from that which was fetched. Call it last.
  EntryChanges take_changes();

 private:
  struct Cell {
    FeatureId id = 0;
    std::uint32_t slot_after = 0;  ///< The slot plus one; 0 in a free cell.
  };

  std::size_t home_of(FeatureId id) const { return std::uint64_t{id} * cells_.size() >> 32; }
  Cell& cell_for(FeatureId id);

  std::vector<Cell> cells_;  ///< A hash table, at most two thirds full, and nearly in the order of the ids.
  std::uint32_t size_ = 0;
  std::vector<Entry> entries_;  ///< By slot.
  std::vector<Entry> fetched_;  ///< By id.
  Slots fetched_slots_;
};

}  // namespace thresher
