#include "core/categories/categorise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/categories/name.hpp"
#include "core/classify/bayes.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr double kCategoryBeliefWeight = 2;

// Naive Bayes in its complement form: a feature counts for a category by how unlikely it makes all the
// others. The usual form punishes a category for each word that it has not met yet, and so favours
// whichever has the most mail.
std::vector<double> category_scores(std::span<const CategoryCount> counts,
                                    std::span<const Category> categories) {
  const std::size_t count = categories.size();
  double mean_size = 0;
  for (const Category& category : categories) mean_size += static_cast<double>(category.features);
  mean_size /= static_cast<double>(count);
  const Smoothing<double> smoothing{.weight = kCategoryBeliefWeight,
                                    .assumed = 1 - 1 / static_cast<double>(count)};

  std::vector<double> scores(count);
  std::vector<double> rates(count);
  double known = 0;
  for (; !counts.empty(); counts = counts.subspan(count)) {
    for (std::size_t c = 0; c < count; ++c) {
      rates[c] = feature_probability(counts[c].lessons, static_cast<double>(categories[c].features));
    }
    const double all = std::accumulate(rates.begin(), rates.end(), 0.0);
    if (all == 0) continue;
    ++known;
    for (std::size_t c = 0; c < count; ++c) {
      scores[c] -= std::log(weighted_probability(1 - rates[c] / all, all * mean_size, smoothing));
    }
  }
  // The words of a message are far from independent; undamped, any long message would look certain.
  for (double& score : scores) score /= std::sqrt(known + 1);
  return scores;
}

double threshold_of(const std::string& name, const CategoryThresholds& thresholds) {
  const auto own = thresholds.by_name.find(ascii::lower(name));
  return own == thresholds.by_name.end() ? thresholds.usual : own->second;
}

}  // namespace

std::optional<CategoryChoice> categorise(const CategorySource& counts, std::span<const Category> categories,
                                         std::span<const FeatureId> features,
                                         const CategoryThresholds& thresholds) {
  if (categories.empty()) return std::nullopt;
  CategoryChoice choice{.category = std::string(kUnknownCategory), .best = categories[0].name};
  if (categories.size() == 1) return choice;

  std::vector<FeatureId> ids;
  ids.reserve(features.size() * categories.size());
  for (const FeatureId feature : features) {
    for (const Category& category : categories) ids.push_back(count_id(feature, category));
  }
  std::vector<double> scores = category_scores(counts.lookup(ids), categories);
  choice.best = categories[std::ranges::max_element(scores) - scores.begin()].name;
  std::ranges::partial_sort(scores, scores.begin() + 2, std::greater());
  choice.odds = std::exp(scores[0] - scores[1]);
  if (choice.odds > threshold_of(choice.best, thresholds)) choice.category = choice.best;
  return choice;
}

}  // namespace thresher
