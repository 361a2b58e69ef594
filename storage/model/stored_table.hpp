#pragma once

#include <functional>

#include "core/categories/counts.hpp"
#include "core/model/feature_table.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {

/// A model's records in the database. Each lookup reads the buckets that it needs. One lesson changes records
/// all over the table, so changes wait in the model's head, and the buckets are rewritten once for dozens of
/// lessons. Damage that it meets throws.
template <class Record, ModelKind kKind>
class StoredTable final : public RecordSource<Record> {
 public:
  explicit StoredTable(Transaction& transaction);

  HashKey key() const { return head_.key; }
  std::int64_t version() const { return head_.version; }
  std::size_t size() const { return head_.size; }

  std::vector<Record> lookup(std::span<const FeatureId> ids) const override;

  BucketTable<Record> whole() const;
  /// The same, from an older version's table and the buckets that have changed since. Nothing if the table
  /// was replaced meanwhile, or too much has changed.
  std::optional<BucketTable<Record>> caught_up(const BucketTable<Record>& older, std::int64_t version) const;

  /// Lookups see the change at once, but only `save` stores it.
  void change(RecordChanges<Record> changes);
  /// Stores the changes as the next version.
  void save();
  /// Stores another table as the next version. `records` are sorted by id.
  void replace(std::span<const Record> records);
  /// Writes the table afresh after many records went: SQLite does not free the pages of rows that shrink.
  void compact();

 private:
  using Records = std::span<const Record>;

  /// Visits buckets in ascending order, each with its stored records and with its recent ones.
  void read(std::span<const BucketNumber> numbers,
            const std::function<void(BucketNumber, Records stored, Records recent)>& visit) const;
  std::vector<Record> records_in(std::span<const BucketNumber> numbers, std::size_t expected) const;
  BucketTable<Record> with_buckets(BucketTable<Record> table, std::span<const BucketNumber> numbers) const;
  std::vector<Record> lookup_sorted(std::span<const FeatureId> ids) const;
  void write(std::span<const BucketNumber> numbers, Records records);
  void write_next_version();

  Transaction& transaction_;
  ModelHead head_;
  std::vector<Record> recent_;         ///< Newer than their stored buckets. Sorted by id.
  bool has_rows_;                      ///< The rows of an empty model, if it has any, do not count.
  std::vector<BucketNumber> touched_;  ///< By the changes that are not saved yet. Sorted.
};

using StoredFeatures = StoredTable<Entry, ModelKind::spam>;
using StoredCategoryCounts = StoredTable<CategoryCount, ModelKind::categories>;

}  // namespace thresher
