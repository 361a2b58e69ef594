#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/model/entries.hpp"

namespace thresher {

/// All entries of a model, in the same buckets as in the database.
/// Copies share their buckets, so a changed copy is cheap and never disturbs readers of the original.
class FeatureTable final : public EntrySource {
 public:
  static constexpr unsigned kFewestBits = 8;
  static constexpr unsigned kMostBits = 22;

  FeatureTable() : FeatureTable(kFewestBits) {}
  explicit FeatureTable(unsigned bits);

  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override;

  /// Stores entries that are sorted by id, removes those that are not counted, and grows as need be.
  void put(std::span<const Entry> changes);
  /// Sorted by id.
  std::vector<Entry> entries() const;

  /// The bits that keep the buckets of a table this large near one kilobyte.
  static unsigned bits_for(std::size_t entries);

  unsigned bits() const { return bits_; }
  std::size_t size() const { return size_; }
  BucketNumber bucket_count() const { return BucketNumber{1} << bits_; }
  BucketNumber bucket_of(FeatureId id) const { return thresher::bucket_of(id, bits_); }
  std::span<const Entry> bucket(BucketNumber number) const;
  void set_bucket(BucketNumber number, std::span<const Entry> entries);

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
