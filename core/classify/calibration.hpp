#pragma once

#include <array>
#include <cstddef>

#include "core/classify/verdict.hpp"

namespace thresher {

/// Turns a classifier's raw score into the log of the odds of spam, by a line fitted to the raw scores
/// of recent lessons, each taken before the lesson was learnt. With few of them the line is shallow.
class Calibration {
 public:
  Calibration();

  double score(double raw) const { return slope_ * raw + offset_; }
  /// Always positive.
  double slope() const { return slope_; }

  /// Takes no effect until `fit`.
  void record(Label label, double raw);
  void fit();

 private:
  static constexpr std::size_t kBins = 49;
  using Histogram = std::array<float, kBins>;

  Histogram ham_{};
  Histogram spam_{};
  float slope_;
  float offset_;
};

}  // namespace thresher
