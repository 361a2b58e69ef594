#pragma once

#include <optional>

#include "core/model/model.hpp"
#include "storage/buckets.hpp"

namespace thresher {

/// Category counts are a model of their own, stored in the same way and under the same key.
enum class ModelKind { spam, categories };

/// Writes empty models with this key, or else a new random one.
void create_model(Transaction& transaction, std::optional<HashKey> key = std::nullopt);

/// Empties each model whose head is damaged, so that it can be replaced in this transaction. Throws if the
/// hash key cannot be recovered.
void clear_damaged_models(Transaction& transaction);

/// Gives both models an empty summary, whatever layout the stored ones have. All else in them stays.
void reset_summaries(Transaction& transaction);

std::int64_t model_version(Transaction& transaction, ModelKind kind = ModelKind::spam);
HashKey hash_key(Transaction& transaction);
HashKey hash_key(Store& store);
/// Throws unless hashes made with `key` still belong in this database; `restore` can change its key.
void require_key(Transaction& transaction, HashKey key);

/// The stored model. Each lookup reads the buckets that it needs. Damage that it meets throws.
class StoredModel final : public EntrySource {
 public:
  explicit StoredModel(Transaction& transaction, ModelKind kind = ModelKind::spam);

  HashKey key() const { return head_.key; }
  std::int64_t version() const { return head_.version; }
  const Summary& summary() const { return head_.summary; }
  std::size_t size() const { return head_.size; }

  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override;

  Model whole() const;
  /// The same, given an older version's table and the buckets that have changed since.
  Model whole(const FeatureTable& older, std::vector<BucketNumber> changed) const;

  /// Lookups see the change at once, but only `save` stores it.
  void change(EntryChanges change, const Summary& summary);
  /// Stores the changes as the next version.
  void save();
  /// Stores another model as the next version. `entries` are sorted by id.
  void replace(std::span<const Entry> entries, const Summary& summary);
  /// Writes the model afresh after many entries went: SQLite does not free the pages of rows that shrink.
  void compact();

  struct Head {
    HashKey key{};
    std::int64_t version = 0;
    unsigned bits = FeatureTable::kFewestBits;
    std::size_t size = 0;
    Summary summary;
    std::vector<Entry> recent;  ///< Newer than their stored buckets. Sorted by id.
  };

 private:
  BucketRows rows() const;
  void read_rows(std::span<const BucketNumber> numbers, const BucketRows::Visit& visit) const;
  std::vector<Entry> lookup_sorted(std::span<const FeatureId> ids) const;
  Model with_buckets(FeatureTable table, std::span<const BucketNumber> numbers) const;
  void append_current(std::span<const BucketNumber> numbers, std::span<const Entry>& recent,
                      std::vector<Entry>& entries) const;
  void settle_recent();
  void write_next_version();

  Transaction& transaction_;
  ModelKind kind_;
  Head head_;
  bool has_rows_ = false;              ///< An empty model may have none, and none that count.
  std::vector<BucketNumber> touched_;  ///< By the changes that are not saved yet. Sorted.
};

/// The stored model if it differs from `known`, reading only the buckets that changed where it can.
std::optional<Model> newer_model(Transaction& transaction, const Model& known,
                                 ModelKind kind = ModelKind::spam);

/// After the tables were filled from elsewhere: makes every follower of the model read all of it again.
void announce_new_model(Transaction& transaction, std::int64_t replaced_version);

}  // namespace thresher
