#pragma once

#include <array>
#include <cstddef>

#include "core/classify/tuning.hpp"
#include "core/classify/verdict.hpp"

namespace thresher {

/// Turns a classifier's raw score into the log of how much likelier spam is to get that score than ham. It is
/// a line, fitted to the raw scores that lessons got from a model that was not trained on them.
class Calibration {
 public:
  explicit Calibration(const Tuning& tuning = kTuning)
      : slope_(static_cast<float>(tuning.calibration.first_slope)),
        offset_(static_cast<float>(tuning.calibration.first_offset)) {}

  double score(double raw) const { return slope_ * raw + offset_; }
  /// Always positive.
  double slope() const { return slope_; }
  /// The share of the recorded spam that scores above `least`. Zero if there is none.
  double share_of_spam_above(double least) const;

  /// Notes a lesson that is spam with this chance. Takes no effect until `fit`.
  void record(double raw, double chance_of_spam);
  void fit(const Tuning& tuning = kTuning);

 private:
  static constexpr std::size_t kBins = 49;
  using Histogram = std::array<float, kBins>;

  static double raw_score_of(std::size_t bin);

  Histogram ham_{};
  Histogram spam_{};
  float slope_;
  float offset_;
};

}  // namespace thresher
