#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/feature_table.hpp"

namespace thresher {

inline constexpr std::size_t kMostCategories = 250;

/// A category that has lessons.
struct Category {
  std::uint32_t number = 0;
  std::string name;  ///< As its first lesson spelt it.
  std::int64_t messages = 0;
  std::int64_t features = 0;  ///< Summed over its messages.

  bool operator==(const Category&) const = default;
};

struct CategoryExample {
  std::string category;
  std::vector<FeatureId> features;
};

/// Category counts have a feature table of their own, with an entry for each feature and category. The
/// entries of one feature are neighbours, so one bucket serves all categories.
constexpr FeatureId count_id(FeatureId feature, const Category& category) {
  return feature + category.number;
}

/// How many of the category's messages hold the feature.
constexpr std::uint32_t category_count(const Entry& entry) {
  return entry.ham;
}

/// Adds up what lessons change in the counts.
class CategoryTally {
 public:
  explicit CategoryTally(std::vector<Category> categories) : categories_(std::move(categories)) {}

  /// Throws if this would make too many categories.
  void add(const CategoryExample& example);
  void remove(const CategoryExample& example);

  /// Those that still have lessons.
  std::vector<Category> categories() const;
  /// The new values of the entries that differ from `counts`. Starts the tally of entries afresh.
  EntryChanges take_changes(const EntrySource& counts);

 private:
  Category& category_named(const std::string& name);
  void count(const CategoryExample& example, int step);

  std::vector<Category> categories_;
  std::vector<std::pair<FeatureId, int>> steps_;
};

}  // namespace thresher
