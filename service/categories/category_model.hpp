#pragma once

#include <memory>

#include "core/categories/categorise.hpp"
#include "core/mail/message.hpp"
#include "core/model/model.hpp"
#include "service/scanning/model_reader.hpp"

namespace thresher {

/// The categories and their counts in memory, as of one version.
struct CategoryModel {
  std::vector<Category> categories;
  Model counts;

  /// Nothing, and at no cost, while no category has lessons.
  std::optional<CategoryChoice> choose(const Message& message, const CategoryThresholds& thresholds) const;
};

/// The stored category model, or `known` itself if that is still current. `known` may be null.
std::shared_ptr<const CategoryModel> current_categories(Transaction& transaction,
                                                        std::shared_ptr<const CategoryModel> known);

/// The same for a one-off command: reads only what it needs. Safe for several threads.
class CategoryReader {
 public:
  /// Does not open the database unless `spam_model` saw categories in it.
  CategoryReader(const std::string& database, const ModelReader& spam_model);

  std::optional<CategoryChoice> choose(const Message& message, const CategoryThresholds& thresholds) const;

 private:
  std::optional<ModelReader> counts_;
};

}  // namespace thresher
