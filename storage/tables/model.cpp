#include "storage/tables/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>
#include <random>
#include <utility>

#include "core/bytes.hpp"
#include "core/parts.hpp"

namespace thresher {
namespace {

// A follower that is further behind than this reads the whole model.
constexpr std::int64_t kChangesKept = 64;

// One lesson changes entries all over the table. Up to this many wait in the model's head, so that the
// buckets are rewritten once for dozens of lessons.
constexpr std::size_t kMostRecentEntries = 32'000;

constexpr std::array kModelKinds{ModelKind::spam, ModelKind::categories};

// `sql` has {0} before each table's name.
std::string sql_for(ModelKind kind, fmt::format_string<std::string_view> sql) {
  return fmt::format(sql, std::string_view(kind == ModelKind::categories ? "category_" : ""));
}

std::int64_t head_checksum(std::int64_t key, std::string_view summary, std::string_view recent) {
  return checksum_of(recent, checksum_of(summary, key));
}

constexpr std::string_view kSelectHead =
    "SELECT hash_key, version, bucket_bits, entries, checksum, summary, recent FROM {0}model";

bool is_intact_head(const Row& row) {
  const auto bits = row.integer(2);
  return head_checksum(row.integer(0), row.bytes(5), row.bytes(6)) == row.integer(4) &&
         bits >= FeatureTable::kFewestBits && bits <= FeatureTable::kMostBits;
}

void write_model_head(Transaction& transaction, ModelKind kind, const StoredModel::Head& head) {
  const std::string summary = encode_summary(head.summary);
  const std::string_view recent = bytes_of(head.recent);
  transaction.run(sql_for(kind, "DELETE FROM {0}model"));
  transaction.run(
      sql_for(kind, "INSERT INTO {0}model VALUES ($1, $2, $3, $4, $5, $6, $7)"),
      {head.version, head.key, head.bits, head.size,
       head_checksum(static_cast<std::int64_t>(head.key), summary, recent), Blob{summary}, Blob{recent}});
}

// The entry with this id, or null. `sorted` loses those with lower ids.
const Entry* advance_to(std::span<const Entry>& sorted, FeatureId id) {
  while (!sorted.empty() && sorted.front().id < id) sorted = sorted.subspan(1);
  return !sorted.empty() && sorted.front().id == id ? sorted.data() : nullptr;
}

}  // namespace

std::vector<Table> model_tables() {
  using enum ColumnType;
  std::vector<Table> tables{{.name = "model",
                             .columns = {{"version", integer},
                                         {"hash_key", integer},
                                         {"bucket_bits", integer},
                                         {"entries", integer},
                                         {"checksum", integer},
                                         {"summary", blob},
                                         {"recent", blob}},
                             .primary_key = "version"},
                            {.name = "buckets",
                             .columns = {{"number", integer}, {"entries", blob}, {"checksum", integer}},
                             .primary_key = "number"},
                            {.name = "model_changes",
                             .columns = {{"version", integer}, {"buckets", blob}},
                             .primary_key = "version"}};
  for (const std::string_view name : {"category_model", "category_buckets", "category_model_changes"}) {
    Table twin = *std::ranges::find(tables, name.substr(name.find('_') + 1), &Table::name);
    twin.name = name;
    tables.push_back(std::move(twin));
  }
  return tables;
}

void create_model(Transaction& transaction, std::optional<HashKey> key) {
  std::random_device entropy;
  if (!key) key = HashKey{std::uniform_int_distribution<std::uint64_t>()(entropy)};
  for (const ModelKind kind : kModelKinds) write_model_head(transaction, kind, {.key = *key});
}

void clear_damaged_models(Transaction& transaction) {
  std::vector<ModelKind> damaged;
  std::vector<HashKey> keys;
  std::optional<HashKey> key;
  for (const ModelKind kind : kModelKinds) {
    bool intact = false;
    transaction.run(sql_for(kind, kSelectHead), {}, [&](const Row& row) {
      keys.push_back(HashKey(row.integer(0)));
      intact = is_intact_head(row);
      if (intact) key = keys.back();
    });
    if (!intact) damaged.push_back(kind);
  }
  // The lessons mean nothing under another key. Both heads hold it, so one can vouch for the other.
  if (!key && keys.size() == kModelKinds.size() && keys.front() == keys.back()) key = keys.front();
  if (!key) throw Error(Fault::bad_data, "the model's hash key is lost: `thresher restore --force` a backup");
  for (const ModelKind kind : damaged)
    write_model_head(transaction, kind, {.key = *key, .version = model_version(transaction, kind)});
}

void reset_summaries(Transaction& transaction) {
  const std::string summary = encode_summary({});
  for (const ModelKind kind : kModelKinds) {
    std::optional<std::int64_t> checksum;
    transaction.run(sql_for(kind, "SELECT hash_key, summary, recent, checksum FROM {0}model"), {},
                    [&](const Row& row) {
                      if (head_checksum(row.integer(0), row.bytes(1), row.bytes(2)) == row.integer(3))
                        checksum = head_checksum(row.integer(0), summary, row.bytes(2));
                    });
    if (!checksum) {
      throw Error(Fault::bad_data,
                  "the head of the model is damaged; `thresher restore` a sound backup into a new database");
    }
    transaction.run(sql_for(kind, "UPDATE {0}model SET summary = $1, checksum = $2"),
                    {Blob{summary}, *checksum});
  }
}

std::int64_t model_version(Transaction& transaction, ModelKind kind) {
  return transaction.integer(sql_for(kind, "SELECT version FROM {0}model"));
}

HashKey hash_key(Transaction& transaction) {
  return HashKey(transaction.integer("SELECT hash_key FROM model"));
}

HashKey hash_key(Store& store) {
  auto transaction = store.read();
  return hash_key(transaction);
}

void require_key(Transaction& transaction, HashKey key) {
  if (hash_key(transaction) != key) throw Error(Fault::try_again, "the database was replaced meanwhile");
}

StoredModel::StoredModel(Transaction& transaction, ModelKind kind) : transaction_(transaction), kind_(kind) {
  bool found = false;
  transaction.run(sql_for(kind, kSelectHead), {}, [&](const Row& row) {
    require_intact(is_intact_head(row));
    head_ = {.key = HashKey(row.integer(0)),
             .version = row.integer(1),
             .bits = static_cast<unsigned>(row.integer(2)),
             .size = static_cast<std::size_t>(row.integer(3)),
             .summary = decode_summary(row.bytes(5)),
             .recent = array_from<Entry>(row.bytes(6))};
    found = true;
  });
  require_intact(found);
  has_rows_ = head_.size > 0;
  if (!has_rows_) head_.recent.clear();
}

BucketRows StoredModel::rows() const {
  return {transaction_, sql_for(kind_, "{0}buckets"), head_.bits};
}

void StoredModel::read_rows(std::span<const BucketNumber> numbers, const BucketRows::Visit& visit) const {
  if (has_rows_) return rows().read(numbers, visit);
  for (const BucketNumber number : numbers) visit(number, {});
}

std::vector<Entry> StoredModel::lookup(std::span<const FeatureId> ids) const {
  if (std::ranges::is_sorted(ids)) return lookup_sorted(ids);
  std::vector<FeatureId> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  const auto found = lookup_sorted(sorted);
  std::vector<Entry> entries;
  entries.reserve(ids.size());
  for (const FeatureId id : ids) entries.push_back(*std::ranges::lower_bound(found, id, {}, &Entry::id));
  return entries;
}

std::vector<Entry> StoredModel::lookup_sorted(std::span<const FeatureId> ids) const {
  std::vector<Entry> found;
  found.reserve(ids.size());
  for (const FeatureId id : ids) found.push_back({id});

  std::span<const Entry> recent = head_.recent;
  auto next = found.begin();
  read_rows(buckets_of(found, head_.bits), [&](BucketNumber number, std::span<const Entry> stored) {
    for (; next != found.end() && bucket_of(next->id, head_.bits) == number; ++next) {
      const Entry* entry = advance_to(recent, next->id);
      if (entry == nullptr) entry = advance_to(stored, next->id);
      if (entry != nullptr && entry->is_counted()) *next = *entry;
    }
  });
  return found;
}

Model StoredModel::with_buckets(FeatureTable table, std::span<const BucketNumber> numbers) const {
  std::span<const Entry> recent = head_.recent;
  Bucket merged;
  read_rows(numbers, [&](BucketNumber number, std::span<const Entry> stored) {
    merged.clear();
    append_merged(stored, take_bucket(recent, number, head_.bits), merged);
    table.set_bucket(number, merged);
  });
  return {head_.key, head_.version, head_.summary, std::move(table)};
}

Model StoredModel::whole() const {
  Model model = with_buckets(FeatureTable(head_.bits), rows().all());
  require_intact(model.table.size() == head_.size);
  return model;
}

Model StoredModel::whole(const FeatureTable& older, std::vector<BucketNumber> changed) const {
  if (older.bits() != head_.bits || head_.size == 0) return whole();
  std::ranges::sort(changed);
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  Model model = with_buckets(older, changed);
  return model.table.size() == head_.size ? std::move(model) : whole();
}

void StoredModel::append_current(std::span<const BucketNumber> numbers, std::span<const Entry>& recent,
                                 std::vector<Entry>& entries) const {
  read_rows(numbers, [&](BucketNumber number, std::span<const Entry> stored) {
    append_merged(stored, take_bucket(recent, number, head_.bits), entries);
  });
}

void StoredModel::change(EntryChanges change, const Summary& summary) {
  std::vector<Entry> changes = std::move(change.entries);
  assert(std::ranges::is_sorted(changes, {}, &Entry::id));
  std::vector<BucketNumber> touched;
  std::ranges::set_union(buckets_of(changes, head_.bits), touched_, std::back_inserter(touched));
  touched_ = std::move(touched);
  if (!head_.recent.empty()) {
    std::vector<Entry> both;
    both.reserve(changes.size() + head_.recent.size());
    std::ranges::set_union(changes, head_.recent, std::back_inserter(both), {}, &Entry::id, &Entry::id);
    changes = std::move(both);
  }
  head_.recent = std::move(changes);
  head_.size += change.growth;
  head_.summary = summary;
}

void StoredModel::save() {
  const auto touched = std::exchange(touched_, {});
  if (!has_rows_ || head_.size == 0 || FeatureTable::bits_for(head_.size) > head_.bits) return compact();
  if (head_.recent.size() > kMostRecentEntries) settle_recent();
  write_next_version();
  transaction_.run(sql_for(kind_, "INSERT INTO {0}model_changes VALUES ($1, $2)"),
                   {head_.version, Blob{bytes_of(touched)}});
  transaction_.run(sql_for(kind_, "DELETE FROM {0}model_changes WHERE version <= $1"),
                   {head_.version - kChangesKept});
}

// A few buckets at a time, whose pages are still cached when they are written.
void StoredModel::settle_recent() {
  constexpr std::size_t kBucketsAtOnce = 512;
  const auto stale = buckets_of(head_.recent, head_.bits);
  std::span<const Entry> recent = head_.recent;
  std::vector<Entry> entries;
  for (const auto numbers : in_parts(std::span(stale), kBucketsAtOnce)) {
    entries.clear();
    append_current(numbers, recent, entries);
    rows().write(numbers, entries);
  }
  head_.recent.clear();
}

void StoredModel::replace(std::span<const Entry> entries, const Summary& summary) {
  head_.bits = FeatureTable::bits_for(entries.size());
  head_.size = entries.size();
  head_.summary = summary;
  head_.recent.clear();
  has_rows_ = !entries.empty();
  rows().clear();
  rows().write(rows().all(), entries);
  transaction_.run(sql_for(kind_, "DELETE FROM {0}model_changes"));
  write_next_version();
}

void StoredModel::compact() {
  constexpr std::size_t kSlack = 4096;  // A bucket's merge takes more room than its result.
  std::vector<Entry> entries;
  std::span<const Entry> recent = head_.recent;
  if (has_rows_) {
    entries.reserve(std::min(head_.size, recent.size() + (std::size_t{128} << head_.bits)) + kSlack);
    append_current(rows().all(), recent, entries);
  } else {
    entries = std::move(head_.recent);
    std::erase_if(entries, [](const Entry& entry) { return !entry.is_counted(); });
  }
  require_intact(entries.size() == head_.size);
  replace(entries, head_.summary);
}

void StoredModel::write_next_version() {
  ++head_.version;
  write_model_head(transaction_, kind_, head_);
}

std::optional<Model> newer_model(Transaction& transaction, const Model& known, ModelKind kind) {
  const auto version = model_version(transaction, kind);
  const bool same_database = hash_key(transaction) == known.key;
  if (same_database && version == known.version) return std::nullopt;

  std::vector<BucketNumber> changed;
  std::int64_t changes = 0;
  transaction.run(sql_for(kind, "SELECT buckets FROM {0}model_changes WHERE version > $1"), {known.version},
                  [&](const Row& row) {
                    std::ranges::copy(array_from<BucketNumber>(row.bytes(0)), std::back_inserter(changed));
                    ++changes;
                  });
  StoredModel stored(transaction, kind);
  const bool has_every_change = same_database && known.version + changes == version;
  return has_every_change ? stored.whole(known.table, std::move(changed)) : stored.whole();
}

void announce_new_model(Transaction& transaction, std::int64_t replaced_version) {
  for (const ModelKind kind : kModelKinds) {
    transaction.run(sql_for(kind, "UPDATE {0}model SET version = version + $1 + 1"), {replaced_version});
    transaction.run(sql_for(kind, "DELETE FROM {0}model_changes"));
  }
}

}  // namespace thresher
