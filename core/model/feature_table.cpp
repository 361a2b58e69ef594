#include "core/model/feature_table.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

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
  // Ids are uniform, so the bits below the bucket number say nearly where in the bucket one lies.
  const auto guess = [this](FeatureId id, std::size_t size) { return (FeatureId{id << bits_} * size) >> 32; };
  constexpr std::size_t kAhead = 16;

  std::vector<Entry> found(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (i + 2 * kAhead < ids.size()) __builtin_prefetch(&slots_[bucket_of(ids[i + 2 * kAhead])]);
    if (i + kAhead < ids.size()) {
      const auto coming = bucket(bucket_of(ids[i + kAhead]));
      __builtin_prefetch(coming.data() + guess(ids[i + kAhead], coming.size()));
    }
    const FeatureId id = found[i].id = ids[i];
    const auto entries = bucket(bucket_of(id));
    if (entries.empty()) continue;
    std::size_t at = guess(id, entries.size());
    while (at > 0 && entries[at].id > id) --at;
    while (at + 1 < entries.size() && entries[at].id < id) ++at;
    if (entries[at].id == id) found[i] = entries[at];
  }
  return found;
}

std::vector<BucketNumber> FeatureTable::put(std::span<const Entry> entries) {
  // A counting sort by bucket leaves only short runs to compare.
  std::vector<std::uint32_t> starts(bucket_count() + 1);
  for (const Entry& entry : entries) ++starts[bucket_of(entry.id)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<Entry> sorted(entries.size());
  for (const Entry& entry : entries) sorted[--starts[bucket_of(entry.id)]] = entry;

  std::vector<BucketNumber> touched;
  Bucket merged;
  for (BucketNumber number = 0; number < bucket_count(); ++number) {
    const std::span fresh(sorted.data() + starts[number], starts[number + 1] - starts[number]);
    if (fresh.empty()) continue;
    std::ranges::sort(fresh, {}, &Entry::id);
    merged.clear();
    std::ranges::set_union(fresh, bucket(number), std::back_inserter(merged), {}, &Entry::id, &Entry::id);
    std::erase_if(merged, [](const Entry& entry) { return entry.spam == 0 && entry.ham == 0; });
    set_bucket(number, merged);
    touched.push_back(number);
  }
  return touched;
}

FeatureTable FeatureTable::resized(unsigned bits) const {
  FeatureTable table(bits);
  Bucket run;
  const auto store_run = [&] {
    if (!run.empty()) table.set_bucket(table.bucket_of(run.front().id), run);
    run.clear();
  };
  for (BucketNumber number = 0; number < bucket_count(); ++number) {
    for (const Entry& entry : bucket(number)) {
      if (!run.empty() && table.bucket_of(entry.id) != table.bucket_of(run.front().id)) store_run();
      run.push_back(entry);
    }
  }
  store_run();
  return table;
}

unsigned FeatureTable::bits_for(std::size_t entries) {
  constexpr std::size_t kMostInABucket = 64;
  return std::clamp<unsigned>(std::bit_width(entries / kMostInABucket), kFewestBits, kMostBits);
}

}  // namespace thresher
