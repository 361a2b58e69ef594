#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/classify/lesson.hpp"
#include "core/classify/tuning.hpp"
#include "core/model/entries.hpp"

/// What makes a score depend on its recipient. Each user has a record of the texts that they junked or
/// rescued, and a bias about each sender. The site has a record of the senders that anybody has junked. All
/// of these lie in the table of features, under salted ids.
namespace thresher {

/// What one lesson says about its sender.
struct SenderVote {
  std::string user;
  FeatureId sender = 0;
  Label label = Label::ham;
  bool teaches_everybody = false;
  double score = 0;  ///< What the shared model gave the message without this lesson.
};

SenderVote sender_vote(const Lesson& lesson, double score = 0);

/// The ids that a lesson counts in its user's record of texts.
std::vector<FeatureId> text_record_ids(const Lesson& lesson);
/// The ids that `cast_vote` counts.
std::vector<FeatureId> sender_record_ids(const SenderVote& vote);

/// Counts the vote and revises the biases. A user's latest word on a sender weighs most, so cast votes oldest
/// first.
void cast_vote(const SenderVote& vote, const std::function<Entry&(FeatureId)>& entry_of,
               const Tuning& tuning = kTuning);

/// What is added to the shared score for one recipient.
struct Adjustment {
  double own_lessons = 0;
  /// Takes back what another user's lessons gave this sender, as long as nobody else agrees. Never positive.
  double lone_report = 0;

  double total() const { return own_lessons + lone_report; }
};

/// How the shared model has judged a message. Both lists follow the order of its features.
struct SharedScore {
  double score = 0;
  std::span<const Entry> entries;
  std::span<const float> parts;  ///< What each feature has given the raw score.
  double slope = 0;              ///< Turns a part of the raw score into a part of `score`.
};

/// The adjustment of that one of `users` who gives the message the lowest score, or with no users that of
/// somebody who has given no lessons.
Adjustment mildest_adjustment(const EntrySource& entries, const Features& features, const SharedScore& shared,
                              std::span<const std::string> users, const Tuning& tuning = kTuning);

}  // namespace thresher
