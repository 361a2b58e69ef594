#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/classify/personal.hpp"

namespace thresher {

struct JudgeOptions {
  Classifier classifier = Classifier::perceptron;
  Thresholds thresholds;
  std::size_t reasons = 0;  ///< How many of the deciding features to report.
  SenderClaim claim;
};

struct Reason {
  std::size_t feature = 0;  ///< An index into the message's features.
  double weight = 0;        ///< Its part of the score; positive towards spam.
};

struct Judgement {
  double score = 0;  ///< The natural log of the odds of spam.
  Verdict verdict = Verdict::unsure;
  bool still_learning = false;  ///< The verdict is unsure for lack of training.
  bool is_forged = false;       ///< The domain in From disowns it, or it breaks its sender's habit of proof.
  Adjustment adjustment;        ///< The part of the score that depends on the sender and the recipient.
  std::vector<Reason> reasons;  ///< Strongest first.
};

/// Judges a message for its recipients, given as canonical user names; the mildest verdict applies.
/// With no users, it is judged for somebody who has given no lessons.
Judgement judge(const ModelSource& model, const Features& features, std::span<const std::string> users,
                const JudgeOptions& options, const Tuning& tuning = kTuning);

}  // namespace thresher
