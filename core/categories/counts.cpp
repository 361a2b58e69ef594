#include "core/categories/counts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/categories/name.hpp"
#include "core/error.hpp"

namespace thresher {

void CategoryTally::add(const CategoryExample& example) {
  count(example, 1);
}

void CategoryTally::remove(const CategoryExample& example) {
  count(example, -1);
}

Category& CategoryTally::category_named(const std::string& name) {
  for (Category& category : categories_) {
    if (same_category(category.name, name)) return category;
  }
  require_category_name(name);
  if (categories().size() >= kMostCategories) {
    throw Error(Fault::bad_data,
                fmt::format("cannot add the category {}: there are {} already", name, kMostCategories));
  }
  std::uint32_t number = 0;
  while (std::ranges::find(categories_, number, &Category::number) != categories_.end()) ++number;
  return categories_.emplace_back(Category{.number = number, .name = name});
}

void CategoryTally::count(const CategoryExample& example, int step) {
  Category& category = category_named(example.category);
  category.messages += step;
  category.features += step * std::ssize(example.features);
  for (const FeatureId feature : example.features) steps_.emplace_back(count_id(feature, category), step);
}

std::vector<Category> CategoryTally::categories() const {
  std::vector<Category> taught = categories_;
  std::erase_if(taught, [](const Category& category) { return category.messages <= 0; });
  return taught;
}

RecordChanges<CategoryCount> CategoryTally::take_changes(const CategorySource& counts) {
  std::ranges::sort(steps_, {}, &std::pair<FeatureId, int>::first);
  std::vector<FeatureId> ids;
  std::vector<int> sums;
  for (const auto& [id, step] : steps_) {
    if (ids.empty() || ids.back() != id) {
      ids.push_back(id);
      sums.push_back(0);
    }
    sums.back() += step;
  }
  steps_.clear();
  const auto before = counts.lookup(ids);
  RecordChanges<CategoryCount> changes;
  for (std::size_t i = 0; i < ids.size(); ++i)
    changes.add(before[i], {.id = ids[i], .lessons = before[i].lessons + sums[i]});
  return changes;
}

}  // namespace thresher
