#pragma once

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

}  // namespace thresher
