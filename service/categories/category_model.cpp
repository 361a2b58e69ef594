#include "service/categories/category_model.hpp"

#include "core/categories/topic_features.hpp"
#include "storage/tables/categories.hpp"

namespace thresher {

std::optional<CategoryChoice> CategoryModel::choose(const Message& message,
                                                    const CategoryThresholds& thresholds) const {
  if (categories.empty()) return std::nullopt;
  return categorise(counts.table, categories, topic_features(message, counts.key), thresholds);
}

std::shared_ptr<const CategoryModel> current_categories(Transaction& transaction,
                                                        std::shared_ptr<const CategoryModel> known) {
  auto counts = known ? newer_model(transaction, known->counts, ModelKind::categories)
                      : StoredModel(transaction, ModelKind::categories).whole();
  if (!counts) return known;
  return std::make_shared<const CategoryModel>(
      CategoryModel{list_categories(transaction), std::move(*counts)});
}

CategoryReader::CategoryReader(const std::string& database, const ModelReader& spam_model) {
  if (!spam_model.categories().empty()) counts_.emplace(database, ModelKind::categories);
}

std::optional<CategoryChoice> CategoryReader::choose(const Message& message,
                                                     const CategoryThresholds& thresholds) const {
  if (!counts_) return std::nullopt;
  return categorise(*counts_, counts_->categories(), topic_features(message, counts_->key()), thresholds);
}

}  // namespace thresher
