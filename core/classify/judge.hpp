#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/classify/personal.hpp"

namespace thresher {

struct JudgeOptions {
  Classifier classifier = Classifier::perceptron;
  Thresholds thresholds;
  SenderClaim claim;
};

struct Judgement {
  double score = 0;  ///< The natural log of the odds of spam.
  Verdict verdict = Verdict::unsure;
  bool still_learning = false;  ///< The verdict is unsure for lack of training.
  bool is_forged = false;       ///< The domain in From disowns it, or it breaks its sender's habit of proof.
  Adjustment adjustment;        ///< The part of the score that depends on the sender and the recipient.
  // With the adjustment, these add up to the score.
  double baseline = 0;       ///< The score of a message about which nothing is known.
  std::vector<float> parts;  ///< What each feature adds; positive towards spam.
};

/// Judges a message for its recipients, given as canonical user names; the mildest verdict applies.
/// With no users, it is judged for somebody who has given no lessons.
Judgement judge(const ModelSource& model, const Features& features, std::span<const std::string> users,
                const JudgeOptions& options, const Tuning& tuning = kTuning);

}  // namespace thresher
