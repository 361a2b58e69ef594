#pragma once

#include <optional>

#include "core/classify/learner.hpp"
#include "core/model/model.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Category counts are a model of their own, stored in the same way and under the same key.
enum class ModelKind { spam, categories };

/// Writes empty models with this key, or else a new random one.
void create_model(Transaction& transaction, std::optional<HashKey> key = std::nullopt);

std::int64_t model_version(Transaction& transaction, ModelKind kind = ModelKind::spam);
HashKey hash_key(Transaction& transaction);
HashKey hash_key(Store& store);
/// Throws unless hashes made with `key` still belong in this database; `restore` can change its key.
void require_key(Transaction& transaction, HashKey key);

/// The stored model, read a bucket at a time as lookups need it. Damage that it meets throws.
class StoredModel final : public EntrySource {
 public:
  explicit StoredModel(Transaction& transaction, ModelKind kind = ModelKind::spam);

  HashKey key() const { return model_.key; }
  std::int64_t version() const { return model_.version; }
  const Summary& summary() const { return model_.summary; }
  std::size_t size() const { return size_; }

  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override;

  /// Reads all that is still unread.
  const Model& whole();
  /// The same, given an older version's table and the buckets that have changed since.
  const Model& whole(const FeatureTable& older, std::vector<BucketNumber> changed);

  /// Stores the change as the next version.
  void save(const ModelChange& change);
  /// Stores another model as the next version.
  void replace(const FeatureTable& table, const Summary& summary);
  /// Writes the model afresh after many entries went: SQLite does not free the pages of rows that shrink.
  void compact();

 private:
  std::vector<BucketNumber> buckets_of(const auto& items, auto id_of) const;
  void take_bucket(const Row& row) const;
  void load_buckets(std::vector<BucketNumber> numbers) const;
  void load_missing(std::vector<BucketNumber> numbers) const;
  void write_buckets(std::span<const BucketNumber> buckets);
  void write_next_version();

  Transaction& transaction_;
  ModelKind kind_;
  mutable Model model_;
  mutable std::vector<bool> loaded_;
  std::vector<Entry> recent_;  ///< Newer than their stored buckets. Sorted by id.
  std::size_t size_ = 0;
};

/// The stored model if it differs from `known`, reading only the buckets that changed where it can.
std::optional<Model> newer_model(Transaction& transaction, const Model& known,
                                 ModelKind kind = ModelKind::spam);

/// After the tables were filled from elsewhere: makes every follower of the model read all of it again.
void announce_new_model(Transaction& transaction, std::int64_t replaced_version);

}  // namespace thresher
