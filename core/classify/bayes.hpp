#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace thresher {

/// What is believed of a feature before any message has shown it.
struct Smoothing {
  double weight = 1;     ///< The belief counts as this many messages.
  double assumed = 0.5;  ///< The believed P(f|c).
};

/// P(f|c): the share of a category's `messages` that hold a feature. Zero for an empty category.
constexpr double feature_probability(double holding, double messages) {
  return messages > 0 ? holding / messages : 0;
}

/// The mean of an observed and an assumed value, each with its weight.
template <class Real>
constexpr Real weighted_mean(Real observed, Real observations, Real assumed, Real weight) {
  return (weight * assumed + observations * observed) / (weight + observations);
}

/// Pw(f|c): P(f|c) drawn towards the assumed value, the less the more messages of any category hold f.
constexpr double weighted_probability(double probability, double holding_anywhere, Smoothing smoothing = {}) {
  return weighted_mean(probability, holding_anywhere, smoothing.assumed, smoothing.weight);
}

/// Naive Bayes over any number of categories, for one message: add its features, then read the scores.
class NaiveBayes {
 public:
  /// `messages[c]` messages of category c have been learnt.
  explicit NaiveBayes(std::span<const std::uint32_t> messages);

  /// Takes in a feature that `holding[c]` messages of category c hold.
  void add_feature(std::span<const std::uint32_t> holding, Smoothing smoothing = {});

  /// For each category, ln(P(c) * product of Pw(f|c)). Minus infinity for one without messages.
  std::span<const double> log_scores() const { return log_scores_; }

 private:
  std::vector<std::uint32_t> messages_;
  std::vector<double> log_scores_;
};

}  // namespace thresher
