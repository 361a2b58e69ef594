#include "core/model/feature_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cassert>
#include <utility>

namespace thresher {

FeatureTable::FeatureTable(unsigned bits) : bits_(bits), slots_(bucket_count()) {}

std::span<const Entry> FeatureTable::bucket(BucketNumber number) const {
  return {slots_[number].entries.get(), slots_[number].size};
}

void FeatureTable::set_bucket(BucketNumber number, std::span<const Entry> entries) {
  Slot slot{.size = entries.size()};
  if (!entries.empty()) {
    slot.entries = std::make_shared<Entry[]>(entries.size());
    std::ranges::copy(entries, slot.entries.get());
  }
  size_ += slot.size - slots_[number].size;
  slots_[number] = std::move(slot);
}

std::vector<Entry> FeatureTable::lookup(std::span<const FeatureId> ids) const {
  // Ids are uniform, so the bits below the bucket number say nearly where in the bucket one lies, and the
  // entry there says how far off that was. Each of these steps runs over a whole block of ids with no
  // branch to mispredict, so that their cache misses overlap.
  struct Probe {
    const Entry* entries;
    std::int64_t last;
    std::int64_t at;
  };
  static constexpr Entry kNoEntry;
  constexpr std::size_t kBlock = 64;
  const auto places = [this](std::int64_t id_distance, const Probe& probe) {
    return id_distance * (probe.last + 1) >> (32 - bits_);
  };

  std::vector<Entry> found(ids.size());
  std::array<Probe, kBlock> probes;
  for (std::size_t start = 0; start < ids.size(); start += kBlock) {
    const auto block = ids.subspan(start, std::min(kBlock, ids.size() - start));
    for (std::size_t i = 0; i < block.size(); ++i) {
      const auto entries = bucket(bucket_of(block[i]));
      Probe& probe = probes[i] =
          entries.empty() ? Probe{&kNoEntry} : Probe{entries.data(), std::ssize(entries) - 1};
      probe.at = places(block[i] << bits_ >> bits_, probe);
      __builtin_prefetch(probe.entries + probe.at);
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      Probe& probe = probes[i];
      probe.at += places(std::int64_t{block[i]} - probe.entries[probe.at].id, probe);
      probe.at = std::clamp<std::int64_t>(probe.at, 0, probe.last);
      __builtin_prefetch(probe.entries + std::max<std::int64_t>(probe.at - 1, 0));
      __builtin_prefetch(probe.entries + std::min(probe.at + 2, probe.last));
    }
    for (std::size_t i = 0; i < block.size(); ++i) {
      auto [entries, last, at] = probes[i];
      const FeatureId id = block[i];
      const auto step = [&, entries = entries, last = last](std::int64_t from) {
        return int{entries[from].id < id} * int{from < last} - int{entries[from].id > id} * int{from > 0};
      };
      at += step(at);
      at += step(at);
      while (entries[at].id > id && at > 0) --at;
      while (entries[at].id < id && at < last) ++at;
      found[start + i] = entries[at].id == id ? entries[at] : Entry{id};
    }
  }
  return found;
}

void FeatureTable::put(std::span<const Entry> changes) {
  assert(std::ranges::is_sorted(changes, {}, &Entry::id));
  if (size_ == 0 && bits_for(changes.size()) > bits_) *this = FeatureTable(bits_for(changes.size()));
  Bucket merged;
  while (!changes.empty()) {
    const BucketNumber number = bucket_of(changes.front().id);
    merged.clear();
    append_merged(bucket(number), take_bucket(changes, number, bits_), merged);
    set_bucket(number, merged);
  }
  if (bits_for(size_) <= bits_) return;
  put(std::exchange(*this, FeatureTable()).entries());
}

std::vector<Entry> FeatureTable::entries() const {
  std::vector<Entry> all;
  all.reserve(size_);
  for (const Slot& slot : slots_) all.insert(all.end(), slot.entries.get(), slot.entries.get() + slot.size);
  return all;
}

unsigned FeatureTable::bits_for(std::size_t entries) {
  constexpr std::size_t kMostInABucket = 64;
  return std::clamp<unsigned>(std::bit_width(entries / kMostInABucket), kFewestBits, kMostBits);
}

}  // namespace thresher
