#include "core/classify/judge.hpp"

#include <algorithm>
#include <cmath>

#include "core/classify/evidence.hpp"
#include "core/classify/personal.hpp"

namespace thresher {
namespace {

std::vector<Reason> strongest_reasons(std::span<const float> parts, double slope, std::size_t count) {
  std::vector<Reason> reasons;
  if (count == 0) return reasons;
  const auto stronger = [](const Reason& a, const Reason& b) {
    return std::abs(a.weight) > std::abs(b.weight);
  };
  double weakest = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Reason reason{i, slope * parts[i]};
    if (std::abs(reason.weight) <= weakest) continue;
    if (reasons.size() == count) reasons.pop_back();
    reasons.insert(std::ranges::upper_bound(reasons, reason, stronger), reason);
    if (reasons.size() == count) weakest = std::abs(reasons.back().weight);
  }
  return reasons;
}

}  // namespace

Judgement judge(const EntrySource& entries, const Summary& summary, const Features& features,
                std::span<const std::string> users, const JudgeOptions& options) {
  const auto shared = entries.lookup(features.ids);
  Evidence evidence = weigh(features, shared, summary.shared());
  std::vector<float> parts = std::move(evidence.votes);
  double raw = evidence.bayes;
  for (std::size_t i = 0; options.classifier == Classifier::perceptron && i < parts.size(); ++i) {
    const float part = shared[i].weight * evidence.inputs[i];
    parts[i] += part;
    raw += part;
  }

  const Calibration& calibration = summary.calibration(options.classifier);
  const double shared_score = summary.confidence() * calibration.score(raw);
  Judgement judgement;
  judgement.score =
      users.empty() ? shared_score : mildest_score(entries, features, shared, users, shared_score);
  judgement.personal = judgement.score - shared_score;
  judgement.still_learning = summary.still_learning();
  if (!judgement.still_learning) judgement.verdict = decide(judgement.score, options.thresholds);
  judgement.reasons = strongest_reasons(parts, summary.confidence() * calibration.slope(), options.reasons);
  return judgement;
}

}  // namespace thresher
