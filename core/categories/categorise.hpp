#pragma once

#include <map>
#include <optional>

#include "core/categories/counts.hpp"

namespace thresher {

/// How many times likelier than the runner-up a category must be.
struct CategoryThresholds {
  double usual = 1.25;
  std::map<std::string, double> by_name;  ///< Names are in lower case.
};

struct CategoryChoice {
  std::string category;  ///< `best`, or "unknown" if that does not win by enough.
  std::string best;
  double odds = 1;  ///< Of the best against the runner-up.
};

/// Nothing if no category has lessons. A lone category has no runner-up to beat, and never wins.
std::optional<CategoryChoice> categorise(const CategorySource& counts, std::span<const Category> categories,
                                         std::span<const FeatureId> features,
                                         const CategoryThresholds& thresholds);

}  // namespace thresher
