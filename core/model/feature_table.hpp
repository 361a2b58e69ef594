#pragma once

#include <cstdint>
#include <memory>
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

  bool operator==(const Entry&) const = default;
};

/// Where a classifier finds its entries: in memory, or in the database on demand.
class EntrySource {
 public:
  virtual ~EntrySource() = default;
  /// One entry for each id, in order; an unknown id has zero counts and weight. Ask for many at once.
  virtual std::vector<Entry> lookup(std::span<const FeatureId> ids) const = 0;
};

std::vector<Entry> sorted_by_id(std::span<const Entry> entries);

using BucketNumber = std::uint32_t;
using Bucket = std::vector<Entry>;  ///< Sorted by id.

/// All entries, in buckets by the leading bits of their ids: the same layout as in the database.
/// Copies share their buckets, so a changed copy is cheap and never disturbs readers of the original.
class FeatureTable final : public EntrySource {
 public:
  static constexpr unsigned kFewestBits = 8;
  static constexpr unsigned kMostBits = 22;

  FeatureTable() : FeatureTable(kFewestBits) {}
  explicit FeatureTable(unsigned bits);

  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override;

  /// Stores entries with distinct ids; one whose counts are both zero is removed.
  /// Returns the buckets that this touched, in order.
  std::vector<BucketNumber> put(std::span<const Entry> entries);

  /// The same entries in 2^bits buckets.
  FeatureTable resized(unsigned bits) const;
  /// The bits that keep the buckets of a table this large near one kilobyte.
  static unsigned bits_for(std::size_t entries);

  unsigned bits() const { return bits_; }
  std::size_t size() const { return size_; }
  BucketNumber bucket_count() const { return BucketNumber{1} << bits_; }
  BucketNumber bucket_of(FeatureId id) const { return id >> (32 - bits_); }
  std::span<const Entry> bucket(BucketNumber number) const;
  void set_bucket(BucketNumber number, std::span<const Entry> entries);
  /// The same with sorted changes on top, as `put` makes them.
  void set_bucket(BucketNumber number, std::span<const Entry> entries, std::span<const Entry> changes);

 private:
  struct Slot {
    std::shared_ptr<Entry[]> entries;
    std::size_t size = 0;
  };

  unsigned bits_;
  std::size_t size_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace thresher
