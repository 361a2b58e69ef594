#include "core/classify/summary.hpp"

#include <algorithm>
#include <cmath>

namespace thresher {
namespace {

double confidence_of(const Summary& summary, const Tuning& tuning) {
  if (summary.counted.ham == 0) return 0;
  return tuning.calibration.allowance_for_drift /
         (1 + tuning.calibration.ham_for_half_score / summary.counted.ham);
}

}  // namespace

bool Summary::still_learning(const Tuning& tuning) const {
  return std::min(totals.ham, totals.spam) < tuning.fewest_lessons;
}

bool Summary::is_rebuild_due(const Tuning& tuning) const {
  const auto is_due = [&](Label label) {
    return changes.of(label) > 0 && changes.of(label) >= tuning.rebuild_share * totals.of(label);
  };
  return waiting > 0 || is_due(Label::ham) || is_due(Label::spam);
}

double Summary::score(Classifier which, double raw, const Tuning& tuning) const {
  return confidence_of(*this, tuning) * (calibration(which).score(raw) + tuning.calibration.prior);
}

double Summary::share_of_spam_marked(Classifier which, const Thresholds& thresholds) const {
  if (counted.ham == 0) return 0;
  return calibration(which).share_of_spam_above(std::log(thresholds.bad) / confidence_of(*this, kTuning) -
                                                kTuning.calibration.prior);
}

std::string missing_training(const Summary& summary) {
  std::string missing;
  const auto require = [&missing](std::uint32_t learnt, const char* label) {
    if (learnt >= kTuning.fewest_lessons) return;
    missing += (missing.empty() ? "needs " : " and ") + std::to_string(kTuning.fewest_lessons - learnt) +
               " more " + label;
  };
  require(summary.totals.spam, "spam");
  require(summary.totals.ham, "ham");
  return missing;
}

}  // namespace thresher
