#include "storage/model/stored_table.hpp"

#include <numeric>

#include "core/bytes.hpp"
#include "core/parts.hpp"
#include "storage/checksum.hpp"
#include "storage/tables/buckets.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostRecentRecords = 32'000;

std::vector<BucketNumber> all_buckets(unsigned bits) {
  std::vector<BucketNumber> numbers(std::size_t{1} << bits);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

template <class Record>
const Record* find_record(std::span<const Record> sorted, FeatureId id) {
  const auto found = std::ranges::lower_bound(sorted, id, {}, &Record::id);
  return found != sorted.end() && found->id == id ? &*found : nullptr;
}

}  // namespace

template <class Record, ModelKind kKind>
StoredTable<Record, kKind>::StoredTable(Transaction& transaction)
    : transaction_(transaction), head_(read_head(transaction, kKind)), has_rows_(head_.size > 0) {
  if (has_rows_) recent_ = array_from<Record>(head_.recent);
}

template <class Record, ModelKind kKind>
void StoredTable<Record, kKind>::read(
    std::span<const BucketNumber> numbers,
    const std::function<void(BucketNumber, Records, Records)>& visit) const {
  Records recent = recent_;
  std::vector<Record> stored;
  const auto take = [&](BucketNumber number, std::string_view content) {
    read_array(content, stored);
    visit(number, stored, take_bucket(recent, number, head_.bits));
  };
  if (has_rows_) return read_buckets(transaction_, kKind, numbers, take);
  for (const BucketNumber number : numbers) take(number, {});
}

template <class Record, ModelKind kKind>
std::vector<Record> StoredTable<Record, kKind>::lookup(std::span<const FeatureId> ids) const {
  if (std::ranges::is_sorted(ids)) return lookup_sorted(ids);
  std::vector<FeatureId> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  const auto found = lookup_sorted(sorted);
  std::vector<Record> records;
  records.reserve(ids.size());
  for (const FeatureId id : ids) records.push_back(*find_record<Record>(found, id));
  return records;
}

template <class Record, ModelKind kKind>
std::vector<Record> StoredTable<Record, kKind>::lookup_sorted(std::span<const FeatureId> ids) const {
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

template <class Record, ModelKind kKind>
std::vector<Record> StoredTable<Record, kKind>::records_in(std::span<const BucketNumber> numbers,
                                                           std::size_t expected) const {
  std::vector<Record> records;
  records.reserve(expected);
  read(numbers,
       [&](BucketNumber, Records stored, Records recent) { append_merged(stored, recent, records); });
  return records;
}

template <class Record, ModelKind kKind>
BucketTable<Record> StoredTable<Record, kKind>::with_buckets(BucketTable<Record> table,
                                                             std::span<const BucketNumber> numbers) const {
  std::vector<Record> merged;
  read(numbers, [&](BucketNumber number, Records stored, Records recent) {
    if (recent.empty()) return table.set_bucket(number, stored);
    merged.clear();
    append_merged(stored, recent, merged);
    table.set_bucket(number, merged);
  });
  return table;
}

template <class Record, ModelKind kKind>
BucketTable<Record> StoredTable<Record, kKind>::whole() const {
  auto table = with_buckets(BucketTable<Record>(head_.bits), all_buckets(head_.bits));
  require_intact(table.size() == head_.size);
  return table;
}

template <class Record, ModelKind kKind>
std::optional<BucketTable<Record>> StoredTable<Record, kKind>::caught_up(const BucketTable<Record>& older,
                                                                         std::int64_t version) const {
  const auto changed = changed_buckets(transaction_, kKind, version, head_.version);
  if (!changed || older.bits() != head_.bits) return std::nullopt;
  auto table = with_buckets(older, *changed);
  if (table.size() != head_.size) return std::nullopt;
  return table;
}

template <class Record, ModelKind kKind>
void StoredTable<Record, kKind>::change(RecordChanges<Record> changes) {
  assert(std::ranges::is_sorted(changes.records, {}, &Record::id));
  std::vector<BucketNumber> touched;
  std::ranges::set_union(buckets_of(changes.records, head_.bits), touched_, std::back_inserter(touched));
  touched_ = std::move(touched);
  std::vector<Record> recent;
  recent.reserve(changes.records.size() + recent_.size());
  std::ranges::set_union(changes.records, recent_, std::back_inserter(recent), {}, &Record::id, &Record::id);
  recent_ = std::move(recent);
  head_.size += changes.growth;
}

template <class Record, ModelKind kKind>
void StoredTable<Record, kKind>::save() {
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

template <class Record, ModelKind kKind>
void StoredTable<Record, kKind>::replace(std::span<const Record> records) {
  head_.bits = bucket_bits_for(records.size());
  head_.size = records.size();
  recent_.clear();
  has_rows_ = !records.empty();
  delete_buckets(transaction_, kKind);
  write(all_buckets(head_.bits), records);
  clear_change_log(transaction_, kKind);
  write_next_version();
}

template <class Record, ModelKind kKind>
void StoredTable<Record, kKind>::compact() {
  // The size in a damaged head could be anything, so it is not taken on trust.
  const std::size_t most = std::min(head_.size, std::size_t{128} << head_.bits) + recent_.size();
  const auto records = records_in(all_buckets(head_.bits), most);
  require_intact(records.size() == head_.size);
  replace(records);
}

template <class Record, ModelKind kKind>
void StoredTable<Record, kKind>::write(std::span<const BucketNumber> numbers, Records records) {
  write_buckets(transaction_, kKind, numbers,
                [&](BucketNumber number) { return bytes_of(take_bucket(records, number, head_.bits)); });
}

template <class Record, ModelKind kKind>
void StoredTable<Record, kKind>::write_next_version() {
  ++head_.version;
  head_.recent = bytes_of(recent_);
  write_head(transaction_, kKind, head_);
}

template class StoredTable<Entry, ModelKind::spam>;
template class StoredTable<CategoryCount, ModelKind::categories>;

}  // namespace thresher
