#pragma once

#include <cassert>
#include <memory>
#include <utility>

#include "core/model/interpolation_search.hpp"

namespace thresher {

/// All records of a model in memory, in the same buckets as in the database.
/// Copies share their buckets, so a changed copy is cheap and never disturbs readers of the original.
template <class Record>
class BucketTable final : public RecordSource<Record> {
 public:
  BucketTable() : BucketTable(kFewestBucketBits) {}
  explicit BucketTable(unsigned bits) : bits_(bits), buckets_(std::size_t{1} << bits) {}

  std::vector<Record> lookup(std::span<const FeatureId> ids) const override {
    return interpolation_search<Record>(ids, bits_, [this](BucketNumber number) { return bucket(number); });
  }

  /// Stores records that are sorted by id, removes those that are not counted, and grows as need be.
  void put(std::span<const Record> changes) {
    assert(std::ranges::is_sorted(changes, {}, &Record::id));
    if (size_ == 0 && bucket_bits_for(changes.size()) > bits_)
      *this = BucketTable(bucket_bits_for(changes.size()));
    std::vector<Record> merged;
    while (!changes.empty()) {
      const BucketNumber number = bucket_of(changes.front().id, bits_);
      merged.clear();
      append_merged(bucket(number), take_bucket(changes, number, bits_), merged);
      set_bucket(number, merged);
    }
    if (bucket_bits_for(size_) > bits_) put(std::exchange(*this, BucketTable()).records());
  }

  /// Sorted by id.
  std::vector<Record> records() const {
    std::vector<Record> all;
    all.reserve(size_);
    for (const auto& [first, size] : buckets_) all.insert(all.end(), first.get(), first.get() + size);
    return all;
  }

  unsigned bits() const { return bits_; }
  std::size_t size() const { return size_; }

  void set_bucket(BucketNumber number, std::span<const Record> records) {
    Bucket replacement{.size = records.size()};
    if (!records.empty()) {
      replacement.records = std::make_shared<Record[]>(records.size());
      std::ranges::copy(records, replacement.records.get());
    }
    size_ += replacement.size - buckets_[number].size;
    buckets_[number] = std::move(replacement);
  }

 private:
  struct Bucket {
    std::shared_ptr<Record[]> records;
    std::size_t size = 0;
  };

  std::span<const Record> bucket(BucketNumber number) const {
    return {buckets_[number].records.get(), buckets_[number].size};
  }

  unsigned bits_;
  std::size_t size_ = 0;
  std::vector<Bucket> buckets_;
};

}  // namespace thresher
