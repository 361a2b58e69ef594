#pragma once

namespace thresher {

/// What is believed of a feature before any message has shown it.
template <class Real>
struct Smoothing {
  Real weight;   ///< The belief counts as this many messages.
  Real assumed;  ///< The believed P(f|c).
};

/// P(f|c): the share of a category's `messages` that hold a feature. Zero for an empty category.
constexpr double feature_probability(double holding, double messages) {
  return messages > 0 ? holding / messages : 0;
}

/// Pw(f|c): P(f|c), smoothed towards the assumed value. Common features are smoothed less.
template <class Real>
constexpr Real weighted_probability(Real probability, Real holding_anywhere, Smoothing<Real> smoothing) {
  return (smoothing.weight * smoothing.assumed + holding_anywhere * probability) /
         (smoothing.weight + holding_anywhere);
}

}  // namespace thresher
