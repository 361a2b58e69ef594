#include "core/model/feature_table.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace thresher {

std::vector<Entry> sorted_by_id(std::span<const Entry> entries) {
  constexpr unsigned kDigitBits = 11;
  std::vector<Entry> sorted(entries.begin(), entries.end());
  if (std::ranges::is_sorted(sorted, {}, &Entry::id)) return sorted;
  // A radix sort: comparing random ids mispredicts every other branch.
  std::vector<Entry> spare(sorted.size());
  for (unsigned shift = 0; shift < 32; shift += kDigitBits) {
    std::array<std::size_t, 1 << kDigitBits> places{};
    const auto place = [&](const Entry& entry) -> auto& {
      return places[(entry.id >> shift) % places.size()];
    };
    for (const Entry& entry : sorted) ++place(entry);
    std::exclusive_scan(places.begin(), places.end(), places.begin(), std::size_t{0});
    for (const Entry& entry : sorted) spare[place(entry)++] = entry;
    sorted.swap(spare);
  }
  return sorted;
}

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

void FeatureTable::set_bucket(BucketNumber number, std::span<const Entry> entries,
                              std::span<const Entry> changes) {
  thread_local Bucket merged;
  merged.resize(entries.size() + changes.size());
  const auto end = std::ranges::set_union(changes, entries, merged.begin(), {}, &Entry::id, &Entry::id).out;
  const auto is_removed = [](const Entry& entry) { return entry.spam == 0 && entry.ham == 0; };
  set_bucket(number, {merged.begin(), std::remove_if(merged.begin(), end, is_removed)});
}

std::vector<BucketNumber> FeatureTable::put(std::span<const Entry> entries) {
  const auto sorted = sorted_by_id(entries);
  std::vector<BucketNumber> touched;
  for (auto first = sorted.begin(); first != sorted.end();) {
    const BucketNumber number = touched.emplace_back(bucket_of(first->id));
    const auto end =
        std::find_if(first, sorted.end(), [&](const Entry& entry) { return bucket_of(entry.id) != number; });
    set_bucket(number, bucket(number), {first, end});
    first = end;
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
