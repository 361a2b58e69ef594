#include "service/categories/category_model.hpp"

#include "core/categories/topic_features.hpp"
#include "storage/model/stored_table.hpp"
#include "storage/tables/categories.hpp"

namespace thresher {

std::optional<CategoryChoice> CategoryModel::choose(const Message& message,
                                                    const CategoryThresholds& thresholds) const {
  if (categories.empty()) return std::nullopt;
  return categorise(counts, categories, topic_features(message, key), thresholds);
}

std::shared_ptr<const CategoryModel> current_categories(Transaction& transaction,
                                                        std::shared_ptr<const CategoryModel> known) {
  const bool is_same_database = known && known->key == hash_key(transaction);
  if (is_same_database && known->version == model_version(transaction, ModelKind::categories)) return known;
  const StoredCategoryCounts stored(transaction);
  auto counts = is_same_database ? stored.caught_up(known->counts, known->version) : std::nullopt;
  return std::make_shared<const CategoryModel>(CategoryModel{list_categories(transaction), stored.key(),
                                                             stored.version(),
                                                             counts ? std::move(*counts) : stored.whole()});
}

}  // namespace thresher
