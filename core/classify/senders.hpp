#pragma once

#include <map>
#include <string>
#include <utility>

#include "core/classify/lesson.hpp"
#include "core/classify/summary.hpp"

namespace thresher {

/// What one user has taught about one sender.
struct SenderBias {
  Totals lessons;
  float bias = 0;  ///< Added to the score of this sender's mail to this user.
  Time last_junked;

  bool operator==(const SenderBias&) const = default;
};

/// What the site knows about a sender whom anybody has junked.
struct JunkedSender {
  std::uint32_t lessons = 0;
  /// The most that other users' scores are lowered. Negative while only one user has junked the sender, and
  /// otherwise zero.
  float largest_discount = 0;
  Time last_junked_by_admin;

  bool operator==(const JunkedSender&) const = default;
};

using JunkedSenders = std::map<FeatureId, JunkedSender>;

/// What one lesson says about its sender.
struct SenderVote {
  std::string user;
  FeatureId sender = 0;
  Label label = Label::ham;
  bool teaches_everybody = false;
  double score = 0;  ///< What the shared model gave the message without this lesson.
  Time time;
};

SenderVote sender_vote(const Lesson& lesson, double score = 0);

/// The records of senders, or those of them that a change touches. One that has lost its last lesson stays,
/// empty.
struct SenderRecords {
  std::map<std::pair<std::string, FeatureId>, SenderBias> of_users;
  JunkedSenders junked;

  /// A user's latest word on a sender weighs most, so add votes oldest first.
  void add(const SenderVote& vote, const Tuning& tuning = kTuning);
  void remove(const SenderVote& vote, Unlearning unlearning);
};

}  // namespace thresher
