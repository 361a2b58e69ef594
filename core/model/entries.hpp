#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/features/features.hpp"

namespace thresher {

/// What has been learnt about one feature.
struct Entry {
  FeatureId id = 0;
  std::uint32_t spam = 0;  ///< Spam lessons that hold it.
  std::uint32_t ham = 0;
  float weight = 0;

  /// A model keeps only those that are.
  bool is_counted() const { return (spam | ham) != 0; }
  bool operator==(const Entry&) const = default;
};

/// Where a classifier finds its entries: in memory, or in the database on demand.
class EntrySource {
 public:
  virtual ~EntrySource() = default;
  /// One entry for each id, in order; an unknown id has zero counts and weight. Ask for many at once.
  virtual std::vector<Entry> lookup(std::span<const FeatureId> ids) const = 0;
};

struct EntryChanges {
  std::vector<Entry> entries;  ///< The new values, sorted by id.
  std::int64_t growth = 0;     ///< How many more entries the model has for them.
};

inline int growth_between(const Entry& before, const Entry& after) {
  return int{after.is_counted()} - int{before.is_counted()};
}

/// Appends the counted ones of `entries` with `changes` on top. Both are sorted by id, as the result is.
void append_merged(std::span<const Entry> entries, std::span<const Entry> changes,
                   std::vector<Entry>& merged);

/// Entries lie in buckets by the leading bits of their ids.
using BucketNumber = std::uint32_t;
using Bucket = std::vector<Entry>;  ///< Sorted by id.

constexpr BucketNumber bucket_of(FeatureId id, unsigned bits) {
  return id >> (32 - bits);
}

/// The buckets that sorted entries lie in, in order.
std::vector<BucketNumber> buckets_of(std::span<const Entry> entries, unsigned bits);
/// Takes one bucket's entries, and any before them, off the front of `sorted`. Returns the bucket's.
std::span<const Entry> take_bucket(std::span<const Entry>& sorted, BucketNumber number, unsigned bits);

}  // namespace thresher
