#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/classify/summary.hpp"
#include "core/classify/verdict.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

struct JudgeOptions {
  Classifier classifier = Classifier::perceptron;
  Thresholds thresholds;
  std::size_t reasons = 0;  ///< How many of the deciding features to report.
};

struct Reason {
  std::size_t feature = 0;  ///< An index into the message's features.
  double weight = 0;        ///< Its part of the score; positive towards spam.
};

struct Judgement {
  double score = 0;  ///< The natural log of the odds of spam.
  Verdict verdict = Verdict::unsure;
  bool still_learning = false;  ///< The verdict is unsure for lack of training.
  double personal = 0;          ///< The part of the score that a recipient's own lessons gave.
  std::vector<Reason> reasons;  ///< Strongest first.
};

/// Judges a message for its recipients, given as canonical user names; the mildest verdict applies.
/// With no users, the shared model alone decides.
Judgement judge(const EntrySource& entries, const Summary& summary, const Features& features,
                std::span<const std::string> users, const JudgeOptions& options);

}  // namespace thresher
