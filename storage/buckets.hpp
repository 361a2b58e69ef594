#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/model/feature_table.hpp"
#include "storage/store.hpp"

namespace thresher {

/// The database engine does not notice a changed byte inside a value, and a changed count could mark good
/// mail.
std::int64_t checksum_of(std::string_view bytes, std::uint64_t seed);
/// Throws that the stored model is damaged, unless `intact`.
void require_intact(bool intact);

/// The rows that hold a model's entries: one for each of 2^bits buckets.
class BucketRows {
 public:
  /// The entries last until the next call. It must not use the transaction.
  using Visit = std::function<void(BucketNumber, std::span<const Entry>)>;

  BucketRows(Transaction& transaction, std::string table, unsigned bits)
      : transaction_(transaction), table_(std::move(table)), bits_(bits) {}

  /// `numbers` ascend, and are visited in that order. A missing or damaged bucket throws.
  void read(std::span<const BucketNumber> numbers, const Visit& visit) const;
  /// `entries` are all that these buckets are to hold, sorted by id.
  void write(std::span<const BucketNumber> numbers, std::span<const Entry> entries) const;
  void clear() const;

  std::vector<BucketNumber> all() const;

 private:
  Transaction& transaction_;
  std::string table_;
  unsigned bits_;
};

}  // namespace thresher
