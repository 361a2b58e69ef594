#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>
#include <span>
#include <vector>

#include "core/features/features.hpp"

// A model is a large table of small records, which lie in buckets by the leading bits of their ids. A kind of
// record has a member `id`, and a function `is_counted()` that is false once no lesson holds it.
namespace thresher {

/// Where a classifier finds its records: in memory, or in the database on demand.
template <class Record>
class RecordSource {
 public:
  virtual ~RecordSource() = default;
  /// One record for each id, in order; that of an unknown id is all zero. Ask for many at once.
  virtual std::vector<Record> lookup(std::span<const FeatureId> ids) const = 0;
};

template <class Record>
struct RecordChanges {
  std::vector<Record> records;  ///< The new values, sorted by id.
  std::int64_t growth = 0;      ///< How many more records the table has for them.

  /// Call it in the order of the ids.
  void add(const Record& before, const Record& after) {
    if (after == before) return;
    records.push_back(after);
    growth += int{after.is_counted()} - int{before.is_counted()};
  }
};

using BucketNumber = std::uint32_t;

inline constexpr unsigned kFewestBucketBits = 8;
inline constexpr unsigned kMostBucketBits = 22;

/// How many leading bits of an id keep the buckets of a table this large near one kilobyte.
constexpr unsigned bucket_bits_for(std::size_t records) {
  constexpr std::size_t kMostInABucket = 64;
  return std::clamp<unsigned>(std::bit_width(records / kMostInABucket), kFewestBucketBits, kMostBucketBits);
}

constexpr BucketNumber bucket_of(FeatureId id, unsigned bits) {
  return id >> (32 - bits);
}

/// The buckets that sorted records lie in, in order.
std::vector<BucketNumber> buckets_of(const auto& records, unsigned bits) {
  std::vector<BucketNumber> numbers;
  for (const auto& record : records) {
    const BucketNumber number = bucket_of(record.id, bits);
    if (numbers.empty() || numbers.back() != number) numbers.push_back(number);
  }
  return numbers;
}

/// Takes one bucket's records, and any before them, off the front of `sorted`. Returns the bucket's.
template <class Record>
std::span<const Record> take_bucket(std::span<const Record>& sorted, BucketNumber number, unsigned bits) {
  const auto first =
      std::ranges::find_if(sorted, [&](const Record& one) { return bucket_of(one.id, bits) >= number; });
  const auto end =
      std::find_if(first, sorted.end(), [&](const Record& one) { return bucket_of(one.id, bits) > number; });
  sorted = {end, sorted.end()};
  return {first, end};
}

/// Appends the counted ones of `records` with `changes` on top. Both are sorted by id, as the result is.
template <class Record>
void append_merged(std::span<const Record> records, std::span<const Record> changes,
                   std::vector<Record>& merged) {
  const auto start = std::ssize(merged);
  std::ranges::set_union(changes, records, std::back_inserter(merged), {}, &Record::id, &Record::id);
  const auto is_empty = [](const Record& record) { return !record.is_counted(); };
  merged.erase(std::remove_if(merged.begin() + start, merged.end(), is_empty), merged.end());
}

}  // namespace thresher
