#pragma once

#include <functional>
#include <numeric>

#include "core/bytes.hpp"
#include "core/categories/counts.hpp"
#include "core/model/feature_table.hpp"
#include "core/parts.hpp"
#include "storage/checksum.hpp"
#include "storage/tables/buckets.hpp"

namespace thresher {

/// A model's records in the database. Each lookup reads the buckets that it needs. One lesson changes records
/// all over the table, so changes wait in the model's head, and the buckets are rewritten once for dozens of
/// lessons. Damage that it meets throws.
template <class Record, ModelKind kKind>
class StoredTable final : public RecordSource<Record> {
 public:
  explicit StoredTable(Transaction& transaction)
      : transaction_(transaction), head_(read_head(transaction, kKind)), has_rows_(head_.size > 0) {
    if (has_rows_) recent_ = array_from<Record>(head_.recent);
  }

  HashKey key() const { return head_.key; }
  std::int64_t version() const { return head_.version; }
  std::size_t size() const { return head_.size; }

  std::vector<Record> lookup(std::span<const FeatureId> ids) const override {
    if (std::ranges::is_sorted(ids)) return lookup_sorted(ids);
    std::vector<FeatureId> sorted(ids.begin(), ids.end());
    std::ranges::sort(sorted);
    const auto found = lookup_sorted(sorted);
    std::vector<Record> records;
    records.reserve(ids.size());
    for (const FeatureId id : ids) records.push_back(*find_record(found, id));
    return records;
  }

  BucketTable<Record> whole() const {
    auto table = with_buckets(BucketTable<Record>(head_.bits), all_buckets());
    require_intact(table.size() == head_.size);
    return table;
  }

  /// The same, from an older version's table and the buckets that have changed since. Nothing if the table
  /// was replaced meanwhile, or too much has changed.
  std::optional<BucketTable<Record>> caught_up(const BucketTable<Record>& older, std::int64_t version) const {
    const auto changed = changed_buckets(transaction_, kKind, version, head_.version);
    if (!changed || older.bits() != head_.bits) return std::nullopt;
    auto table = with_buckets(older, *changed);
    if (table.size() != head_.size) return std::nullopt;
    return table;
  }

  /// Lookups see the change at once, but only `save` stores it.
  void change(RecordChanges<Record> changes) {
    assert(std::ranges::is_sorted(changes.records, {}, &Record::id));
    std::vector<BucketNumber> touched;
    std::ranges::set_union(buckets_of(changes.records, head_.bits), touched_, std::back_inserter(touched));
    touched_ = std::move(touched);
    std::vector<Record> recent;
    recent.reserve(changes.records.size() + recent_.size());
    std::ranges::set_union(changes.records, recent_, std::back_inserter(recent), {}, &Record::id,
                           &Record::id);
    recent_ = std::move(recent);
    head_.size += changes.growth;
  }

  /// Stores the changes as the next version.
  void save() {
    const auto touched = std::exchange(touched_, {});
    if (!has_rows_ || head_.size == 0 || bucket_bits_for(head_.size) > head_.bits) return compact();
    if (recent_.size() > kMostRecentRecords) {
      // A few buckets at a time, whose pages are still cached when they are written.
      constexpr std::size_t kBucketsAtOnce = 512;
      const auto stale = buckets_of(recent_, head_.bits);
      for (const auto numbers : in_parts(std::span(stale), kBucketsAtOnce))
        write(numbers, records_in(numbers, 0));
      recent_.clear();
    }
    write_next_version();
    log_changed_buckets(transaction_, kKind, head_.version, touched);
  }

  /// Stores another table as the next version. `records` are sorted by id.
  void replace(std::span<const Record> records) {
    head_.bits = bucket_bits_for(records.size());
    head_.size = records.size();
    recent_.clear();
    has_rows_ = !records.empty();
    delete_buckets(transaction_, kKind);
    write(all_buckets(), records);
    clear_change_log(transaction_, kKind);
    write_next_version();
  }

  /// Writes the table afresh after many records went: SQLite does not free the pages of rows that shrink.
  void compact() {
    // The size in a damaged head could be anything, so it is not taken on trust.
    const std::size_t most = std::min(head_.size, std::size_t{128} << head_.bits) + recent_.size();
    const auto records = records_in(all_buckets(), most);
    require_intact(records.size() == head_.size);
    replace(records);
  }

 private:
  using Records = std::span<const Record>;

  static constexpr std::size_t kMostRecentRecords = 32'000;

  static const Record* find_record(Records sorted, FeatureId id) {
    const auto found = std::ranges::lower_bound(sorted, id, {}, &Record::id);
    return found != sorted.end() && found->id == id ? &*found : nullptr;
  }

  std::vector<BucketNumber> all_buckets() const {
    std::vector<BucketNumber> numbers(std::size_t{1} << head_.bits);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  /// Visits buckets in ascending order, each with its stored records and with its recent ones.
  void read(std::span<const BucketNumber> numbers,
            const std::function<void(BucketNumber, Records stored, Records recent)>& visit) const {
    Records recent = recent_;
    std::vector<Record> stored;
    const auto take = [&](BucketNumber number, std::string_view content) {
      read_array(content, stored);
      visit(number, stored, take_bucket(recent, number, head_.bits));
    };
    if (has_rows_) return read_buckets(transaction_, kKind, numbers, take);
    for (const BucketNumber number : numbers) take(number, {});
  }

  std::vector<Record> records_in(std::span<const BucketNumber> numbers, std::size_t expected) const {
    std::vector<Record> records;
    records.reserve(expected);
    read(numbers,
         [&](BucketNumber, Records stored, Records recent) { append_merged(stored, recent, records); });
    return records;
  }

  BucketTable<Record> with_buckets(BucketTable<Record> table, std::span<const BucketNumber> numbers) const {
    std::vector<Record> merged;
    read(numbers, [&](BucketNumber number, Records stored, Records recent) {
      if (recent.empty()) return table.set_bucket(number, stored);
      merged.clear();
      append_merged(stored, recent, merged);
      table.set_bucket(number, merged);
    });
    return table;
  }

  std::vector<Record> lookup_sorted(std::span<const FeatureId> ids) const {
    std::vector<Record> found;
    found.reserve(ids.size());
    for (const FeatureId id : ids) found.push_back({id});

    auto next = found.begin();
    read(buckets_of(found, head_.bits), [&](BucketNumber number, Records stored, Records recent) {
      for (; next != found.end() && bucket_of(next->id, head_.bits) == number; ++next) {
        const Record* record = find_record(recent, next->id);
        if (record == nullptr) record = find_record(stored, next->id);
        if (record != nullptr && record->is_counted()) *next = *record;
      }
    });
    return found;
  }

  void write(std::span<const BucketNumber> numbers, Records records) {
    write_buckets(transaction_, kKind, numbers,
                  [&](BucketNumber number) { return bytes_of(take_bucket(records, number, head_.bits)); });
  }

  void write_next_version() {
    ++head_.version;
    head_.recent = bytes_of(recent_);
    write_head(transaction_, kKind, head_);
  }

  Transaction& transaction_;
  ModelHead head_;
  std::vector<Record> recent_;         ///< Newer than their stored buckets. Sorted by id.
  bool has_rows_;                      ///< The rows of an empty model, if it has any, do not count.
  std::vector<BucketNumber> touched_;  ///< By the changes that are not saved yet. Sorted.
};

using StoredFeatures = StoredTable<Entry, ModelKind::spam>;
using StoredCategoryCounts = StoredTable<CategoryCount, ModelKind::categories>;

}  // namespace thresher
