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

// Fills in all but the buckets, and returns how many entries those hold.
std::size_t read_model_head(Transaction& transaction, ModelKind kind, Model& model) {
  std::optional<std::size_t> size;
  transaction.run(
      sql_for(kind, "SELECT hash_key, version, bucket_bits, entries, summary, checksum FROM {0}model"), {},
      [&](const Row& row) {
        const auto bits = row.integer(2);
        require_intact(checksum_of(row.bytes(4), row.integer(0)) == row.integer(5) &&
                       bits >= FeatureTable::kFewestBits && bits <= FeatureTable::kMostBits);
        model = {HashKey(row.integer(0)), row.integer(1), decode_summary(row.bytes(4)), FeatureTable(bits)};
        size = row.integer(3);
      });
  require_intact(size.has_value());
  return *size;
}

void write_model_head(Transaction& transaction, ModelKind kind, const Model& model, std::size_t size) {
  const std::string summary = encode_summary(model.summary);
  transaction.run(sql_for(kind, "DELETE FROM {0}model"));
  transaction.run(sql_for(kind, "INSERT INTO {0}model VALUES ($1, $2, $3, $4, $5, $6)"),
                  {model.version, model.key, model.table.bits(), size, Blob{summary},
                   checksum_of(summary, static_cast<std::uint64_t>(model.key))});
}

RowHandler bucket_reader(FeatureTable& table) {
  return [&table](const Row& row) {
    const auto number = static_cast<BucketNumber>(row.integer(0));
    require_intact(number < table.bucket_count() && checksum_of(row.bytes(1), number) == row.integer(2));
    table.set_bucket(number, array_from<Entry>(row.bytes(1)));
  };
}

void read_buckets(Transaction& transaction, ModelKind kind, std::vector<BucketNumber> numbers,
                  FeatureTable& table) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  Batch batch;
  for (const BucketNumber number : numbers) batch.add({number});
  transaction.run_each(sql_for(kind, "SELECT number, entries, checksum FROM {0}buckets WHERE number = $1"),
                       batch, bucket_reader(table));
}

}  // namespace

std::vector<Table> model_tables() {
  using enum ColumnType;
  std::vector<Table> tables{{.name = "model",
                             .columns = {{"version", integer},
                                         {"hash_key", integer},
                                         {"bucket_bits", integer},
                                         {"entries", integer},
                                         {"summary", blob},
                                         {"checksum", integer}},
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
  for (const ModelKind kind : kModelKinds) write_model_head(transaction, kind, {.key = *key}, 0);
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
  size_ = read_model_head(transaction_, kind_, model_);
  loaded_.assign(model_.table.bucket_count(), size_ == 0);
}

void StoredModel::load_buckets_of(std::span<const FeatureId> ids) const {
  std::vector<BucketNumber> wanted;
  for (const FeatureId id : ids) {
    const BucketNumber number = model_.table.bucket_of(id);
    if (!loaded_[number]) wanted.push_back(number);
    loaded_[number] = true;
  }
  read_buckets(transaction_, kind_, std::move(wanted), model_.table);
}

std::vector<Entry> StoredModel::lookup(std::span<const FeatureId> ids) const {
  load_buckets_of(ids);
  return model_.table.lookup(ids);
}

const Model& StoredModel::whole() {
  if (model_.table.size() != size_) {
    transaction_.run(sql_for(kind_, "SELECT number, entries, checksum FROM {0}buckets"), {},
                     bucket_reader(model_.table));
    require_intact(model_.table.size() == size_);
  }
  loaded_.assign(loaded_.size(), true);
  return model_;
}

void StoredModel::save(const ModelChange& change) {
  std::vector<FeatureId> ids(change.entries.size());
  std::ranges::transform(change.entries, ids.begin(), &Entry::id);
  load_buckets_of(ids);

  // The old buckets stay readable in case the table has outgrown them.
  FeatureTable table = model_.table;
  const auto touched = table.put(change.entries);
  const std::size_t size = size_ + table.size() - model_.table.size();
  if (FeatureTable::bits_for(size) > table.bits()) {
    table = whole().table.resized(FeatureTable::bits_for(size));
    table.put(change.entries);
    return replace(table, change.summary);
  }
  model_.table = std::move(table);
  model_.summary = change.summary;
  size_ = size;
  write_next_version(touched);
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
  write_next_version(all);
}

void StoredModel::compact() {
  const Model model = whole();
  replace(model.table, model.summary);
}

void StoredModel::write_next_version(std::span<const BucketNumber> buckets) {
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
  ++model_.version;
  write_model_head(transaction_, kind_, model_, size_);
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
  if (!same_database || known.version + changes != version) return StoredModel(transaction, kind).whole();

  Model model;
  const std::size_t size = read_model_head(transaction, kind, model);
  model.table = known.table;
  read_buckets(transaction, kind, std::move(changed), model.table);
  if (model.table.size() != size) return StoredModel(transaction, kind).whole();
  return model;
}

void announce_new_model(Transaction& transaction, std::int64_t replaced_version) {
  for (const ModelKind kind : kModelKinds) {
    transaction.run(sql_for(kind, "UPDATE {0}model SET version = version + $1 + 1"), {replaced_version});
    transaction.run(sql_for(kind, "DELETE FROM {0}model_changes"));
  }
}

}  // namespace thresher
