#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/model/feature_table.hpp"

namespace thresher {

/// Where the entries of a list of ids lie in a `Workspace`.
using Slots = std::vector<std::uint32_t>;

/// Working copies of the entries that one call of `learn` touches, fetched together.
class Workspace {
 public:
  /// The entries are there after the next `fetch`. The same id always gets the same slot.
  Slots reserve(std::span<const FeatureId> ids);
  /// Looks up what has been reserved since the last call.
  void fetch(const EntrySource& source);

  std::span<Entry> entries() { return entries_; }
  Entry& at(std::uint32_t slot) { return entries_[slot]; }
  std::vector<Entry> copies_of(const Slots& slots) const;

  /// The entries that differ from what was fetched.
  std::vector<Entry> changes() const;

 private:
  struct Cell {
    FeatureId id = 0;
    std::uint32_t slot_after = 0;  ///< The slot plus one; 0 in a free cell.
  };

  Cell& cell_for(FeatureId id);
  void make_room(std::size_t ids);

  std::vector<Cell> cells_;     ///< A hash table, at most half full.
  std::vector<FeatureId> ids_;  ///< By slot.
  std::vector<Entry> fetched_;
  std::vector<Entry> entries_;
};

}  // namespace thresher
