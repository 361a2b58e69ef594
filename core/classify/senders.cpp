#include "core/classify/senders.hpp"

#include <algorithm>

namespace thresher {

SenderVote sender_vote(const Lesson& lesson, double score) {
  // Another filter's verdict is not the user's opinion of the sender.
  const FeatureId sender = lesson.act() == Act::left ? 0 : lesson.features.sender;
  return {lesson.user, sender, lesson.label, lesson.appraisal.teaches_everybody(), score, lesson.time};
}

void SenderRecords::add(const SenderVote& vote, const Tuning& tuning) {
  if (vote.sender == 0) return;
  std::uint32_t junked_by_user = 0;
  if (!vote.user.empty()) {
    // Spam that the shared model nearly marks needs little bias, so it does a forged sender little harm.
    SenderBias& own = of_users[{vote.user, vote.sender}];
    ++own.lessons.of(vote.label);
    const double sign = sign_of(vote.label);
    const double shortfall = tuning.personal.corrected_score - sign * (vote.score + own.bias);
    own.bias = static_cast<float>(own.bias + sign * tuning.personal.sender_rate * std::max(shortfall, 0.0));
    if (vote.label == Label::spam) own.last_junked = std::max(own.last_junked, vote.time);
    junked_by_user = own.lessons.spam;
  }
  if (vote.label != Label::spam) return;
  JunkedSender& site = junked[vote.sender];
  if (vote.user.empty()) site.last_junked_by_admin = std::max(site.last_junked_by_admin, vote.time);
  const bool is_lone = ++site.lessons == junked_by_user;
  if (!vote.teaches_everybody) return;
  const auto lacking = static_cast<float>(vote.score - tuning.personal.corrected_score);
  site.largest_discount = is_lone ? std::min(site.largest_discount, lacking) : 0;
}

void SenderRecords::remove(const SenderVote& vote, Unlearning unlearning) {
  if (const auto found = of_users.find({vote.user, vote.sender}); found != of_users.end()) {
    SenderBias& own = found->second;
    take_off_lesson(vote.label, unlearning, own.lessons.of(vote.label), own.bias);
    if (own.lessons.spam == 0) own.last_junked = {};
    if (own.lessons.both() == 0) own = {};
  }
  const auto site = junked.find(vote.sender);
  if (vote.label != Label::spam || site == junked.end() || site->second.lessons == 0) return;
  if (vote.user.empty() && vote.time == site->second.last_junked_by_admin)
    site->second.last_junked_by_admin = {};
  if (--site->second.lessons == 0) site->second = {};
}

}  // namespace thresher
