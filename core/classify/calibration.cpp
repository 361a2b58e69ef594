#include "core/classify/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace thresher {
namespace {

// The histograms cover raw scores from minus this to plus this.
constexpr double kWidestRaw = 6;
constexpr std::size_t kBins = Calibration::Histogram().size();

double total_of(const Calibration::Histogram& bins) {
  return std::accumulate(bins.begin(), bins.end(), 0.0);
}

double raw_score_of(std::size_t bin) {
  return kWidestRaw * (2.0 * static_cast<double>(bin) / (kBins - 1) - 1);
}

}  // namespace

double Calibration::share_of_spam_above(double least) const {
  double above = 0;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    if (score(raw_score_of(bin)) > least) above += spam_scores[bin];
  }
  return above > 0 ? above / total_of(spam_scores) : 0;
}

void Calibration::record(double raw, double chance_of_spam) {
  // Sharing a score between its two nearest bins keeps its exact mean.
  const double place = std::clamp((raw / kWidestRaw + 1) / 2, 0.0, 1.0) * (kBins - 1);
  const std::size_t lower = std::min(static_cast<std::size_t>(place), kBins - 2);
  const auto add = [&](Histogram& bins, double weight) {
    bins[lower] += static_cast<float>(weight * (lower + 1 - place));
    bins[lower + 1] += static_cast<float>(weight * (place - lower));
  };
  add(spam_scores, chance_of_spam);
  add(ham_scores, 1 - chance_of_spam);
}

// Logistic regression with a Gaussian prior, by Newton's method. Both labels weigh the same.
void Calibration::fit(const Tuning& tuning) {
  constexpr int kMostSteps = 50;
  constexpr double kLongestStep = 0.5;
  constexpr double kCloseEnough = 1e-4;
  const double hams = total_of(ham_scores);
  const double spams = total_of(spam_scores);
  if (hams == 0 || spams == 0) return;
  const double ham_weight = std::min(1.0, spams / hams);
  const double spam_weight = std::min(1.0, hams / spams);

  const Tuning::Calibration& prior = tuning.calibration;
  const double times_firmer = std::clamp(hams / prior.ham_for_firmness, 1.0, prior.most_times_firmer);
  double new_slope = prior.prior_slope;
  double new_offset = prior.prior_offset;
  for (int step = 0; step < kMostSteps; ++step) {
    const double offset_firmness =
        prior.offset_firmness * (new_offset < prior.prior_offset ? times_firmer : 1);
    double slope_pull = prior.slope_firmness * (prior.prior_slope - new_slope);
    double offset_pull = offset_firmness * (prior.prior_offset - new_offset);
    double slope_curve = prior.slope_firmness;
    double offset_curve = offset_firmness;
    double cross_curve = 0;
    for (std::size_t bin = 0; bin < kBins; ++bin) {
      const double raw = raw_score_of(bin);
      const double spam = spam_weight * spam_scores[bin];
      const double all = spam + ham_weight * ham_scores[bin];
      const double probability = probability_of(new_slope * raw + new_offset);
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
    new_slope += share * slope_step;
    new_offset += share * offset_step;
    if (length < kCloseEnough) break;
  }
  slope = static_cast<float>(std::max(new_slope, prior.least_slope));
  offset = static_cast<float>(new_offset);
}

}  // namespace thresher
