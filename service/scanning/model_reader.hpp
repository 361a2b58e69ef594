#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "service/categories/category_model.hpp"
#include "storage/model/stored_model.hpp"

namespace thresher {

/// The stored models as of one moment, for a command that may judge one message or a million. For the first
/// few messages it reads only the buckets that they need. After that it reads the whole model and closes the
/// database. With 800,000 features, judging one message takes 10 ms, and reading the whole model would add
/// about 20 ms. Safe for several threads.
class ModelReader final : public ModelSource {
 public:
  explicit ModelReader(const std::string& database);

  HashKey key() const { return key_; }
  const Summary& summary() const override { return summary_; }
  std::vector<Entry> lookup(std::span<const FeatureId> ids) const override;
  std::shared_ptr<const UserRecord> user_record(const std::string& user) const override;
  JunkedSender junked_sender(FeatureId sender) const override;

  /// Nothing, and at no cost, while no category has lessons.
  std::optional<CategoryChoice> category_of(const Message& message,
                                            const CategoryThresholds& thresholds) const;

 private:
  struct Open {
    explicit Open(const std::string& database) : store(database, Access::existing) {}
    Store store;
    Transaction transaction = store.read();
    StoredModel model{transaction};
    StoredCategoryCounts category_counts{transaction};
    std::size_t ids_asked = 0;
  };

  /// Calls `use` with a `ModelSource` and the category counts, to look up this many ids.
  auto with_models(std::size_t ids, const auto& use) const;

  mutable std::mutex mutex_;
  mutable std::unique_ptr<Open> open_;
  mutable std::atomic<bool> is_whole_ = false;
  mutable Model model_;
  mutable CategoryTable category_counts_;
  HashKey key_;
  Summary summary_;
  std::vector<Category> categories_;
};

}  // namespace thresher
