#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/model/bucket_table.hpp"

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

/// How many of one category's lessons hold one feature. It is stored as it lies in memory, in the 16 bytes
/// that the database's format gives it.
struct CategoryCount {
  FeatureId id = 0;  ///< From `count_id`.
  std::uint32_t reserved_before = 0;
  std::uint32_t lessons = 0;
  std::uint32_t reserved_after = 0;

  bool is_counted() const { return lessons != 0; }
  bool operator==(const CategoryCount&) const = default;
};

using CategorySource = RecordSource<CategoryCount>;
using CategoryTable = BucketTable<CategoryCount>;

/// The counts of one feature are neighbours, so one bucket serves all categories.
constexpr FeatureId count_id(FeatureId feature, const Category& category) {
  return feature + category.number;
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
  /// The new values of the counts that differ from `counts`. It starts the tally of features afresh.
  RecordChanges<CategoryCount> take_changes(const CategorySource& counts);

 private:
  Category& category_named(const std::string& name);
  void count(const CategoryExample& example, int step);

  std::vector<Category> categories_;
  std::vector<std::pair<FeatureId, int>> steps_;
};

}  // namespace thresher
