#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "core/categories/counts.hpp"
#include "storage/tables/model.hpp"

namespace thresher {

/// The stored model as of one moment, for a command that may judge one message or a million. It reads
/// only what the first few need, then all of it, and lets go of the database. Safe for several threads.
class ModelReader final : public EntrySource {
 public:
  explicit ModelReader(const std::string& database, ModelKind kind = ModelKind::spam);

  HashKey key() const { return key_; }
  const Summary& summary() const { return summary_; }
  const std::vector<Category>& categories() const { return categories_; }
  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override;

 private:
  struct Open {
    Open(const std::string& database, ModelKind kind)
        : store(database, Access::existing), model(transaction, kind) {}
    Store store;
    Transaction transaction = store.read();
    StoredModel model;
    std::size_t ids_asked = 0;
  };

  mutable std::mutex mutex_;
  mutable std::unique_ptr<Open> open_;
  mutable std::atomic<bool> whole_ = false;
  mutable FeatureTable table_;
  HashKey key_;
  Summary summary_;
  std::vector<Category> categories_;
};

}  // namespace thresher
