#include "core/classify/bayes.hpp"

#include <cassert>
#include <cmath>
#include <numeric>

namespace thresher {

NaiveBayes::NaiveBayes(std::span<const std::uint32_t> messages)
    : messages_(messages.begin(), messages.end()) {
  const double all = std::accumulate(messages.begin(), messages.end(), 0.0);
  for (const std::uint32_t count : messages) log_scores_.push_back(std::log(feature_probability(count, all)));
}

void NaiveBayes::add_feature(std::span<const std::uint32_t> holding, Smoothing smoothing) {
  assert(holding.size() == messages_.size());
  const double anywhere = std::accumulate(holding.begin(), holding.end(), 0.0);
  for (std::size_t category = 0; category < holding.size(); ++category) {
    const double probability = feature_probability(holding[category], messages_[category]);
    log_scores_[category] += std::log(weighted_probability(probability, anywhere, smoothing));
  }
}

}  // namespace thresher
