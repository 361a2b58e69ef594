#include "storage/tables/model.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "core/bytes.hpp"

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

// The database engine does not notice a changed byte inside a value, and a changed count could mark
// good mail.
std::int64_t checksum_of(std::string_view bytes, std::uint64_t seed) {
  return static_cast<std::int64_t>(XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed));
}

void require_intact(bool intact) {
  if (!intact)
    throw Error(Fault::bad_data,
                "the stored model is damaged: `thresher retrain`, or else `thresher restore` a backup");
}

std::int64_t head_checksum(std::int64_t key, std::string_view summary, std::string_view recent) {
  return checksum_of(recent, checksum_of(summary, key));
}

void write_model_head(Transaction& transaction, ModelKind kind, const Model& model, std::size_t size,
                      std::span<const Entry> recent) {
  const std::string summary = encode_summary(model.summary);
  transaction.run(sql_for(kind, "DELETE FROM {0}model"));
  transaction.run(sql_for(kind, "INSERT INTO {0}model VALUES ($1, $2, $3, $4, $5, $6, $7)"),
                  {model.version, model.key, model.table.bits(), size,
                   head_checksum(static_cast<std::int64_t>(model.key), summary, bytes_of(recent)),
                   Blob{summary}, Blob{bytes_of(recent)}});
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
  for (const ModelKind kind : kModelKinds) write_model_head(transaction, kind, {.key = *key}, 0, {});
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
  transaction.run(
      sql_for(kind,
              "SELECT hash_key, version, bucket_bits, entries, checksum, summary, recent FROM {0}model"),
      {}, [&](const Row& row) {
        const auto bits = row.integer(2);
        require_intact(head_checksum(row.integer(0), row.bytes(5), row.bytes(6)) == row.integer(4) &&
                       bits >= FeatureTable::kFewestBits && bits <= FeatureTable::kMostBits);
        model_ = {HashKey(row.integer(0)), row.integer(1), decode_summary(row.bytes(5)), FeatureTable(bits)};
        size_ = row.integer(3);
        recent_ = array_from<Entry>(row.bytes(6));
        loaded_.assign(model_.table.bucket_count(), size_ == 0);
      });
  require_intact(!loaded_.empty());
}

void StoredModel::take_bucket(const Row& row) const {
  FeatureTable& table = model_.table;
  const auto number = static_cast<BucketNumber>(row.integer(0));
  require_intact(number < table.bucket_count() && checksum_of(row.bytes(1), number) == row.integer(2));
  const auto recent = std::ranges::equal_range(recent_, number, {},
                                               [&](const Entry& entry) { return table.bucket_of(entry.id); });
  table.set_bucket(number, array_from<Entry>(row.bytes(1)), recent);
  loaded_[number] = true;
}

void StoredModel::load_buckets(std::vector<BucketNumber> numbers) const {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  Batch batch;
  for (const BucketNumber number : numbers) batch.add({number});
  transaction_.run_each(sql_for(kind_, "SELECT number, entries, checksum FROM {0}buckets WHERE number = $1"),
                        batch, [this](const Row& row) { take_bucket(row); });
  require_intact(std::ranges::all_of(numbers, [&](BucketNumber number) -> bool { return loaded_[number]; }));
}

std::vector<BucketNumber> StoredModel::buckets_of(const auto& items, auto id_of) const {
  std::vector<bool> wanted(loaded_.size());
  std::vector<BucketNumber> numbers;
  for (const auto& item : items) {
    const BucketNumber number = model_.table.bucket_of(std::invoke(id_of, item));
    if (!wanted[number]) numbers.push_back(number);
    wanted[number] = true;
  }
  return numbers;
}

void StoredModel::load_missing(std::vector<BucketNumber> numbers) const {
  std::erase_if(numbers, [&](BucketNumber number) -> bool { return loaded_[number]; });
  load_buckets(std::move(numbers));
}

std::vector<Entry> StoredModel::lookup(std::span<const FeatureId> ids) const {
  load_missing(buckets_of(ids, std::identity()));
  return model_.table.lookup(ids);
}

const Model& StoredModel::whole() {
  if (std::find(loaded_.begin(), loaded_.end(), false) != loaded_.end()) {
    transaction_.run(sql_for(kind_, "SELECT number, entries, checksum FROM {0}buckets"), {},
                     [this](const Row& row) { take_bucket(row); });
  }
  require_intact(model_.table.size() == size_);
  return model_;
}

const Model& StoredModel::whole(const FeatureTable& older, std::vector<BucketNumber> changed) {
  if (older.bits() != model_.table.bits() || size_ == 0) return whole();
  model_.table = older;
  load_buckets(std::move(changed));
  return model_.table.size() == size_ ? model_ : whole();
}

void StoredModel::save(const ModelChange& change) {
  const auto changes = sorted_by_id(change.entries);
  const bool first = size_ == 0;
  // A change that is sure to outgrow the buckets goes straight into finer ones.
  if (first || FeatureTable::bits_for(changes.size()) > model_.table.bits()) {
    FeatureTable table = whole().table.resized(FeatureTable::bits_for(changes.size()));
    table.put(changes);
    return replace(table, change.summary);
  }
  load_missing(buckets_of(changes, &Entry::id));
  const std::size_t unloaded = size_ - model_.table.size();
  const auto touched = model_.table.put(changes);
  size_ = unloaded + model_.table.size();
  model_.summary = change.summary;
  std::vector<Entry> recent;
  recent.reserve(changes.size() + recent_.size());
  std::ranges::set_union(changes, recent_, std::back_inserter(recent), {}, &Entry::id, &Entry::id);
  recent_ = std::move(recent);
  if (FeatureTable::bits_for(size_) > model_.table.bits()) return compact();

  if (recent_.size() > kMostRecentEntries) {
    auto stale = buckets_of(recent_, &Entry::id);
    load_missing(stale);
    write_buckets(stale);
  }
  write_next_version();
  transaction_.run(sql_for(kind_, "INSERT INTO {0}model_changes VALUES ($1, $2)"),
                   {model_.version, Blob{bytes_of(touched)}});
  transaction_.run(sql_for(kind_, "DELETE FROM {0}model_changes WHERE version <= $1"),
                   {model_.version - kChangesKept});
}

void StoredModel::replace(const FeatureTable& table, const Summary& summary) {
  const unsigned bits = FeatureTable::bits_for(table.size());
  model_.table = bits == table.bits() ? table : table.resized(bits);
  model_.summary = summary;
  size_ = table.size();
  loaded_.assign(model_.table.bucket_count(), true);
  std::vector<BucketNumber> all(model_.table.bucket_count());
  std::iota(all.begin(), all.end(), 0);
  transaction_.run(sql_for(kind_, "DELETE FROM {0}buckets"));
  transaction_.run(sql_for(kind_, "DELETE FROM {0}model_changes"));
  write_buckets(all);
  write_next_version();
}

void StoredModel::compact() {
  const Model model = whole();
  replace(model.table, model.summary);
}

// `buckets` include all that have recent entries.
void StoredModel::write_buckets(std::span<const BucketNumber> buckets) {
  Batch batch;
  for (const BucketNumber number : buckets) {
    const auto entries = bytes_of(model_.table.bucket(number));
    batch.add({number, Blob{entries}, checksum_of(entries, number)});
  }
  transaction_.run_each(
      sql_for(kind_,
              "INSERT INTO {0}buckets VALUES ($1, $2, $3) "
              "ON CONFLICT (number) DO UPDATE SET entries = excluded.entries, checksum = excluded.checksum"),
      batch);
  recent_.clear();
}

void StoredModel::write_next_version() {
  ++model_.version;
  write_model_head(transaction_, kind_, model_, size_, recent_);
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
