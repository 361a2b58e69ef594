#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/classify/model.hpp"
#include "core/classify/reputation.hpp"

// What makes a score depend on its recipient: their bias about the sender, the texts that they have junked or
// rescued, and whether one other user alone has junked the sender.
namespace thresher {

/// The sample of features by which a user's record knows the lesson's text again. It is empty unless a user
/// junked or rescued the message.
std::vector<FeatureId> remembered_text(const Lesson& lesson);

/// What is added to the shared score for one recipient.
struct Adjustment {
  double own_lessons = 0;
  /// Takes back what another user's lessons gave this sender, as long as nobody else agrees. Never positive.
  double lone_report = 0;

  double reputation = 0;  ///< The sender's, which earns them nothing with a user who has junked them.

  double total() const { return own_lessons + lone_report + reputation; }
};

/// How the shared model has judged a message. Both lists follow the order of its features.
struct SharedScore {
  double score = 0;
  std::span<const Entry> entries;
  std::span<const float> parts;  ///< What each feature has given the raw score.
  double slope = 0;              ///< Turns a part of the raw score into a part of `score`.
  Reputation reputation;
};

/// The adjustment of that one of `users` who gives the message the lowest score, or with no users that of
/// somebody who has given no lessons.
Adjustment mildest_adjustment(const ModelSource& model, const Features& features, const SharedScore& shared,
                              std::span<const std::string> users, const Tuning& tuning = kTuning);

}  // namespace thresher
