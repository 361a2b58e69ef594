#pragma once

#include <memory>

#include "core/categories/categorise.hpp"
#include "core/hash_key.hpp"
#include "core/mail/message.hpp"
#include "storage/store.hpp"

namespace thresher {

/// The categories and their counts in memory, as of one version.
struct CategoryModel {
  std::vector<Category> categories;
  HashKey key{};
  std::int64_t version = 0;
  CategoryTable counts;

  /// Nothing, and at no cost, while no category has lessons.
  std::optional<CategoryChoice> choose(const Message& message, const CategoryThresholds& thresholds) const;
};

/// The stored category model, or `known` itself if that is still current. `known` may be null.
std::shared_ptr<const CategoryModel> current_categories(Transaction& transaction,
                                                        std::shared_ptr<const CategoryModel> known);

}  // namespace thresher
