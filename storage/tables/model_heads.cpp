#include "storage/tables/model_heads.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "core/bytes.hpp"
#include "storage/checksum.hpp"

namespace thresher {
namespace {

// A daemon that is further behind than this reads the whole model.
constexpr std::int64_t kVersionsLogged = 64;

constexpr std::array kModelKinds{ModelKind::spam, ModelKind::categories};

// `sql` has {0} before each table's name.
std::string sql_for(ModelKind kind, fmt::format_string<std::string> sql) {
  return fmt::format(sql, table_of(kind, ""));
}

struct FoundHead {
  std::optional<ModelHead> head;
  bool is_intact = false;
};

FoundHead find_head(Transaction& transaction, ModelKind kind) {
  FoundHead found;
  const auto take = [&](const Row& row) {
    const std::int64_t bits = row.integer(2);
    found.head = {.key = HashKey(row.integer(0)),
                  .version = row.integer(1),
                  .bits = static_cast<unsigned>(bits),
                  .size = static_cast<std::size_t>(row.integer(3)),
                  .recent = std::string(row.bytes(5))};
    found.is_intact = checksum_of(row.bytes(5), row.integer(0)) == row.integer(4) &&
                      bits >= kFewestBucketBits && bits <= kMostBucketBits;
  };
  transaction.run(
      sql_for(kind, "SELECT hash_key, version, bucket_bits, entries, checksum, recent FROM {0}model"), {},
      take);
  return found;
}

}  // namespace

std::vector<Table> model_tables() {
  using enum ColumnType;
  const std::vector<Column> head{{"version", integer}, {"hash_key", integer}, {"bucket_bits", integer},
                                 {"entries", integer}, {"checksum", integer}, {"recent", blob}};
  const std::vector<Column> bucket{{"number", integer}, {"entries", blob}, {"checksum", integer}};
  const std::vector<Column> change{{"version", integer}, {"buckets", blob}};
  return {{"model", head, "version"},
          {"buckets", bucket, "number"},
          {"model_changes", change, "version"},
          {"category_model", head, "version"},
          {"category_buckets", bucket, "number"},
          {"category_model_changes", change, "version"}};
}

std::string table_of(ModelKind kind, std::string_view name) {
  return (kind == ModelKind::categories ? "category_" : "") + std::string(name);
}

ModelHead read_head(Transaction& transaction, ModelKind kind) {
  FoundHead found = find_head(transaction, kind);
  require_intact(found.is_intact);
  return std::move(found.head).value();
}

void write_head(Transaction& transaction, ModelKind kind, const ModelHead& head) {
  transaction.run(sql_for(kind, "DELETE FROM {0}model"));
  transaction.run(sql_for(kind, "INSERT INTO {0}model VALUES ($1, $2, $3, $4, $5, $6)"),
                  {head.version, head.key, head.bits, head.size,
                   checksum_of(head.recent, static_cast<std::uint64_t>(head.key)), Blob{head.recent}});
}

void create_heads(Transaction& transaction, std::optional<HashKey> key) {
  std::random_device entropy;
  if (!key) key = HashKey{std::uniform_int_distribution<std::uint64_t>()(entropy)};
  for (const ModelKind kind : kModelKinds) write_head(transaction, kind, {.key = *key});
}

void clear_damaged_models(Transaction& transaction) {
  const FoundHead spam = find_head(transaction, ModelKind::spam);
  const FoundHead categories = find_head(transaction, ModelKind::categories);
  // The lessons mean nothing under another key. Both heads hold it, so one can vouch for the other.
  const bool keys_agree = spam.head && categories.head && spam.head->key == categories.head->key;
  if (!spam.is_intact && !categories.is_intact && !keys_agree)
    throw Error(Fault::bad_data, "the model's hash key is lost: `thresher restore --force` a backup");
  const HashKey key = (spam.is_intact ? spam : categories).head.value().key;
  for (const ModelKind kind : kModelKinds) {
    if ((kind == ModelKind::spam ? spam : categories).is_intact) continue;
    write_head(transaction, kind, {.key = key, .version = model_version(transaction, kind)});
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

void log_changed_buckets(Transaction& transaction, ModelKind kind, std::int64_t version,
                         std::span<const BucketNumber> numbers) {
  transaction.run(sql_for(kind, "INSERT INTO {0}model_changes VALUES ($1, $2)"),
                  {version, Blob{bytes_of(numbers)}});
  transaction.run(sql_for(kind, "DELETE FROM {0}model_changes WHERE version <= $1"),
                  {version - kVersionsLogged});
}

void clear_change_log(Transaction& transaction, ModelKind kind) {
  transaction.run(sql_for(kind, "DELETE FROM {0}model_changes"));
}

std::optional<std::vector<BucketNumber>> changed_buckets(Transaction& transaction, ModelKind kind,
                                                         std::int64_t older, std::int64_t newer) {
  std::vector<BucketNumber> changed;
  std::int64_t logged = 0;
  transaction.run(sql_for(kind, "SELECT buckets FROM {0}model_changes WHERE version > $1"), {older},
                  [&](const Row& row) {
                    std::ranges::copy(array_from<BucketNumber>(row.bytes(0)), std::back_inserter(changed));
                    ++logged;
                  });
  if (older + logged != newer) return std::nullopt;
  std::ranges::sort(changed);
  changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
  return changed;
}

void announce_new_model(Transaction& transaction, std::int64_t replaced_version) {
  for (const ModelKind kind : kModelKinds) {
    transaction.run(sql_for(kind, "UPDATE {0}model SET version = version + $1 + 1"), {replaced_version});
    clear_change_log(transaction, kind);
  }
}

}  // namespace thresher
