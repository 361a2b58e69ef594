#include "core/classify/judge.hpp"

#include "core/classify/evidence.hpp"
#include "core/classify/fast_math.hpp"

namespace thresher {

Judgement judge(const ModelSource& model, const Features& features, std::span<const std::string> users,
                const JudgeOptions& options, const Tuning& tuning) {
  const Summary& summary = model.summary();
  const auto shared = model.lookup(features.ids);
  Evidence evidence = weigh(features, shared, summary.counted, std::nullopt, tuning);
  std::vector<float> parts = std::move(evidence.votes);
  double raw = evidence.bayes;
  for (std::size_t i = 0; options.classifier == Classifier::perceptron && i < parts.size(); ++i) {
    const float part = shared[i].weight * evidence.inputs[i];
    parts[i] += part;
    raw += part;
  }

  const double gain = options.classifier == Classifier::bayes ? tuning.calibration.bayes_alone : 1;
  const auto score_of = [&](double raw_score) {
    return summary.score(options.classifier, gain * raw_score, tuning);
  };
  const double slope = score_of(1) - score_of(0);
  const Reputation reputation = reputation_of(options.claim, model, tuning);
  Judgement judgement{.score = score_of(raw),
                      .still_learning = summary.still_learning(tuning),
                      .is_forged = options.claim.proof == Proof::failed || reputation.breaks_habit,
                      .adjustment = {.reputation = reputation.weight}};
  if (summary.of_users > 0) {
    judgement.adjustment = mildest_adjustment(
        model, features, {judgement.score, shared, parts, slope, reputation}, users, tuning);
  }
  judgement.score += judgement.adjustment.total();
  if (!judgement.still_learning) judgement.verdict = decide(judgement.score, options.thresholds);
  judgement.baseline = score_of(0);
  scale(parts, static_cast<float>(slope));
  judgement.parts = std::move(parts);
  return judgement;
}

}  // namespace thresher
