#include "core/classify/entry_cache.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace thresher {

EntryCache::Cell& EntryCache::cell_for(FeatureId id) {
  std::size_t at = home_of(id);
  while (cells_[at].slot_after != 0 && cells_[at].id != id) at = at + 1 == cells_.size() ? 0 : at + 1;
  return cells_[at];
}

void EntryCache::make_room(std::size_t ids) {
  if (3 * ids <= 2 * cells_.size()) return;
  for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(std::max(2 * ids, 2 * cells_.size())))) {
    if (cell.slot_after != 0) cell_for(cell.id) = cell;
  }
}

Slots EntryCache::reserve(std::span<const FeatureId> ids) {
  make_room(size_ + ids.size());
  for (const FeatureId id : ids) __builtin_prefetch(&cells_[home_of(id)]);
  Slots slots(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    Cell& cell = cell_for(ids[i]);
    if (cell.slot_after == 0) cell = {ids[i], ++size_};
    slots[i] = cell.slot_after - 1;
  }
  return slots;
}

void EntryCache::fetch(const EntrySource& source) {
  assert(fetched_.empty());
  std::vector<FeatureId> ids(size_ + 1);
  Slots& slots = fetched_slots_ = Slots(size_ + 1);
  std::size_t used = 0;
  for (const Cell& cell : cells_) {  // Free cells come at random, so no branch depends on them.
    ids[used] = cell.id;
    slots[used] = cell.slot_after - 1;
    used += cell.slot_after != 0 ? 1 : 0;
  }
  ids.pop_back();
  // An insertion sort, since few ids are out of place, and those not far.
  for (std::size_t next = 1; next < ids.size(); ++next) {
    for (std::size_t at = next; at > 0 && ids[at - 1] > ids[at]; --at) {
      std::swap(ids[at - 1], ids[at]);
      std::swap(slots[at - 1], slots[at]);
    }
  }
  fetched_ = source.lookup(ids);
  entries_.resize(size_);
  for (std::size_t i = 0; i < size_; ++i) entries_[slots[i]] = fetched_[i];
}

std::vector<Entry> EntryCache::copies_of(const Slots& slots) const {
  std::vector<Entry> copies(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) copies[i] = entries_[slots[i]];
  return copies;
}

EntryChanges EntryCache::take_changes() {
  EntryChanges changes{std::move(fetched_)};
  constexpr std::size_t kAhead = 32;
  const std::size_t last = changes.entries.size() - 1;
  std::size_t kept = 0;
  for (std::size_t i = 0; i < changes.entries.size(); ++i) {
    __builtin_prefetch(&entries_[fetched_slots_[std::min(i + kAhead, last)]]);
    const Entry before = changes.entries[i];
    const Entry after = changes.entries[kept] = entries_[fetched_slots_[i]];
    changes.growth += growth_between(before, after);
    kept += after != before ? 1 : 0;
  }
  changes.entries.resize(kept);
  return changes;
}

}  // namespace thresher
