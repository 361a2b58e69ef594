#pragma once

#include <optional>
#include <string>

#include "core/hash_key.hpp"
#include "core/model/buckets.hpp"
#include "storage/store.hpp"

// The spam model and the category model are stored in the same way and under the same hash key. Each has a
// table with one row, its head, and a log of the buckets that its latest versions have changed.
namespace thresher {

enum class ModelKind { spam, categories };

struct ModelHead {
  HashKey key{};
  std::int64_t version = 0;
  unsigned bits = kFewestBucketBits;
  std::size_t size = 0;  ///< In records.
  std::string recent;    ///< The records that are newer than their stored buckets, sorted by id.
};

/// The name of one of the model's tables, given that of the spam model's.
std::string table_of(ModelKind kind, std::string_view name);

/// Throws if it is damaged.
ModelHead read_head(Transaction& transaction, ModelKind kind);
void write_head(Transaction& transaction, ModelKind kind, const ModelHead& head);

/// Writes the heads of empty models, with this key or else a new random one.
void create_heads(Transaction& transaction, std::optional<HashKey> key = std::nullopt);
/// Empties each model whose head is damaged, so that it can be replaced in this transaction. Throws if the
/// hash key cannot be recovered.
void clear_damaged_models(Transaction& transaction);

std::int64_t model_version(Transaction& transaction, ModelKind kind = ModelKind::spam);
HashKey hash_key(Transaction& transaction);
HashKey hash_key(Store& store);
/// Throws unless hashes made with `key` still belong in this database; `restore` can change its key.
void require_key(Transaction& transaction, HashKey key);

void log_changed_buckets(Transaction& transaction, ModelKind kind, std::int64_t version,
                         std::span<const BucketNumber> numbers);
/// Makes every running daemon read the whole model again.
void clear_change_log(Transaction& transaction, ModelKind kind);
/// The buckets that differ between two versions, sorted. Nothing if the log does not reach back that far.
std::optional<std::vector<BucketNumber>> changed_buckets(Transaction& transaction, ModelKind kind,
                                                         std::int64_t older, std::int64_t newer);

/// After the tables were filled from elsewhere: gives the models versions that no running daemon has seen.
void announce_new_model(Transaction& transaction, std::int64_t replaced_version);

}  // namespace thresher
