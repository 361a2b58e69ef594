#include "core/classify/judge.hpp"

#include <algorithm>
#include <cmath>

#include "core/classify/bayes.hpp"

namespace thresher {

Judgement judge(const EntrySource& entries, const Summary& summary, const Features& features,
                std::span<const std::string> /*users*/, const JudgeOptions& options) {
  Judgement judgement;
  std::size_t index = 0;
  for (const Entry& entry : entries.lookup(features.ids)) {
    const double spam = feature_probability(entry.spam, summary.totals.spam);
    const double ham = feature_probability(entry.ham, summary.totals.ham);
    const Smoothing smoothing{.assumed = (spam + ham) / 2};
    const double seen = entry.spam + entry.ham;
    if (spam != ham) {
      const double ratio =
          weighted_probability(spam, seen, smoothing) / weighted_probability(ham, seen, smoothing);
      judgement.reasons.push_back({index, std::log(ratio)});
      judgement.score += std::log(ratio);
    }
    ++index;
  }
  std::ranges::stable_sort(judgement.reasons, std::greater{},
                           [](const Reason& r) { return std::abs(r.weight); });
  judgement.reasons.resize(std::min(options.reasons, judgement.reasons.size()));
  judgement.still_learning = !missing_training(summary).empty();
  if (!judgement.still_learning) judgement.verdict = decide(judgement.score, options.thresholds);
  return judgement;
}

}  // namespace thresher
