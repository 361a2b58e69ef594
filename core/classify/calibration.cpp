#include "core/classify/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace thresher {
namespace {

// The histograms cover raw scores from minus this to plus this.
constexpr double kWidestRaw = 4;
// Older scores fade once a label has this many.
constexpr double kScoresRemembered = 2000;

// The line before any evidence, and how firmly it is held (one over the variance).
constexpr double kFirstSlope = 3.3;
constexpr double kSlopeFirmness = 10;
constexpr double kOffsetFirmness = 20;
constexpr double kLeastSlope = 0.5;

// Lessons are a poor guide to the share of spam in a site's mail, so no label weighs more than this
// many times the other.
constexpr double kMostImbalance = 3;

template <class Bins>
double total_of(const Bins& bins) {
  return std::accumulate(bins.begin(), bins.end(), 0.0);
}

}  // namespace

Calibration::Calibration() : slope_(kFirstSlope), offset_(0) {}

void Calibration::record(Label label, double raw) {
  Histogram& bins = label == Label::spam ? spam_ : ham_;
  if (const double total = total_of(bins); total >= kScoresRemembered) {
    for (float& bin : bins) bin *= static_cast<float>(1 - 1 / total);
  }
  // Sharing a score between its two nearest bins keeps its exact mean.
  const double place = std::clamp((raw / kWidestRaw + 1) / 2, 0.0, 1.0) * (kBins - 1);
  const std::size_t lower = std::min(static_cast<std::size_t>(place), kBins - 2);
  bins[lower] += static_cast<float>(lower + 1 - place);
  bins[lower + 1] += static_cast<float>(place - lower);
}

// Logistic regression with a Gaussian prior, by Newton's method.
void Calibration::fit() {
  constexpr int kMostSteps = 50;
  constexpr double kLongestStep = 0.5;
  constexpr double kCloseEnough = 1e-4;
  const double hams = total_of(ham_);
  const double spams = total_of(spam_);
  if (hams == 0 || spams == 0) return;
  const double ham_weight = std::min(1.0, kMostImbalance * spams / hams);
  const double spam_weight = std::min(1.0, kMostImbalance * hams / spams);

  double slope = slope_;
  double offset = offset_;
  for (int step = 0; step < kMostSteps; ++step) {
    double slope_pull = kSlopeFirmness * (kFirstSlope - slope);
    double offset_pull = -kOffsetFirmness * offset;
    double slope_curve = kSlopeFirmness;
    double offset_curve = kOffsetFirmness;
    double cross_curve = 0;
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      const double raw = kWidestRaw * (2.0 * bin / (kBins - 1) - 1);
      const double spam = spam_weight * spam_[bin];
      const double all = spam + ham_weight * ham_[bin];
      const double probability = probability_of(slope * raw + offset);
      const double surprise = spam - all * probability;
      const double variance = all * probability * (1 - probability);
      slope_pull += surprise * raw;
      offset_pull += surprise;
      slope_curve += variance * raw * raw;
      cross_curve += variance * raw;
      offset_curve += variance;
    }
    const double determinant = slope_curve * offset_curve - cross_curve * cross_curve;
    const double slope_step = (offset_curve * slope_pull - cross_curve * offset_pull) / determinant;
    const double offset_step = (slope_curve * offset_pull - cross_curve * slope_pull) / determinant;
    const double length = std::hypot(slope_step, offset_step);
    const double share = kLongestStep / std::max(length, kLongestStep);
    slope += share * slope_step;
    offset += share * offset_step;
    if (length < kCloseEnough) break;
  }
  slope_ = static_cast<float>(std::max(slope, kLeastSlope));
  offset_ = static_cast<float>(offset);
}

}  // namespace thresher
