#include "core/classify/workspace.hpp"

#include <bit>
#include <utility>

namespace thresher {

Workspace::Cell& Workspace::cell_for(FeatureId id) {
  const std::size_t mask = cells_.size() - 1;
  std::size_t at = id & mask;
  while (cells_[at].slot_after != 0 && cells_[at].id != id) at = (at + 1) & mask;
  return cells_[at];
}

void Workspace::make_room(std::size_t ids) {
  if (2 * ids <= cells_.size()) return;
  for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(std::bit_ceil(4 * ids)))) {
    if (cell.slot_after != 0) cell_for(cell.id) = cell;
  }
}

Slots Workspace::reserve(std::span<const FeatureId> ids) {
  make_room(ids_.size() + ids.size());
  for (const FeatureId id : ids) __builtin_prefetch(&cells_[id & (cells_.size() - 1)]);
  Slots slots(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    Cell& cell = cell_for(ids[i]);
    if (cell.slot_after == 0) {
      ids_.push_back(ids[i]);
      cell = {ids[i], static_cast<std::uint32_t>(ids_.size())};
    }
    slots[i] = cell.slot_after - 1;
  }
  return slots;
}

void Workspace::fetch(const EntrySource& source) {
  if (fetched_.size() == ids_.size()) return;
  const auto found = source.lookup(std::span(ids_).subspan(fetched_.size()));
  fetched_.insert(fetched_.end(), found.begin(), found.end());
  entries_.insert(entries_.end(), found.begin(), found.end());
}

std::vector<Entry> Workspace::copies_of(const Slots& slots) const {
  std::vector<Entry> copies(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) copies[i] = entries_[slots[i]];
  return copies;
}

std::vector<Entry> Workspace::changes() const {
  std::vector<Entry> changed;
  changed.reserve(entries_.size());
  for (std::size_t slot = 0; slot < entries_.size(); ++slot) {
    if (entries_[slot] != fetched_[slot]) changed.push_back(entries_[slot]);
  }
  return changed;
}

}  // namespace thresher
