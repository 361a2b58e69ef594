#pragma once

#include <array>
#include <cstddef>

#include "core/classify/tuning.hpp"
#include "core/classify/verdict.hpp"

namespace thresher {

/// Turns a classifier's raw score into the log of how much likelier spam is to get that score than ham. It is
/// a line, fitted to the raw scores that lessons got from a model that was not trained on them.
struct Calibration {
  /// How many lessons got each raw score, in equal steps from the lowest to the highest that matters.
  using Histogram = std::array<float, 49>;

  explicit Calibration(const Tuning& tuning = kTuning)
      : slope(static_cast<float>(tuning.calibration.prior_slope)),
        offset(static_cast<float>(tuning.calibration.prior_offset)) {}

  double score(double raw) const { return slope * raw + offset; }
  /// The share of the recorded spam that scores above `least`. Zero if there is none.
  double share_of_spam_above(double least) const;

  /// Notes a lesson that is spam with this chance. Takes no effect until `fit`.
  void record(double raw, double chance_of_spam);
  void fit(const Tuning& tuning = kTuning);

  bool operator==(const Calibration&) const = default;

  float slope;  ///< Always positive.
  float offset;
  Histogram ham_scores{};
  Histogram spam_scores{};
};

}  // namespace thresher
