#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/classify/summary.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

/// What the counts say about one message. Both lists follow the order of its features.
struct Evidence {
  /// Each feature's part in the Bayes score.
  std::vector<float> votes;
  /// What the perceptron multiplies each feature's weight by.
  std::vector<float> inputs;
  float squared_inputs = 0;  ///< The sum of their squares.
  /// The raw score of naive Bayes alone: the sum of the votes.
  double bayes = 0;
};

/// `entries` are those of `features`. `counted_as` takes the message itself out of the counts, so that
/// a lesson looks as it would have if it had just arrived.
Evidence weigh(const Features& features, std::span<const Entry> entries, Totals totals,
               std::optional<Label> counted_as = {}, const Tuning& tuning = kTuning);

}  // namespace thresher
