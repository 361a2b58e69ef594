#include "core/classify/personal.hpp"

#include <algorithm>
#include <cmath>

#include "core/classify/text_sample.hpp"

namespace thresher {
namespace {

// From -1 if the user has rescued all of this text to 1 if they have junked all of it. The rarer a feature
// is, the more it says about which text this is.
double likeness_to_decisions(const UserRecord& user, std::span<const std::size_t> sample,
                             std::span<const Entry> entries, const Tuning::Personal& tuning) {
  const auto weight_of = [&](std::size_t place) {
    return 1 / std::sqrt(std::max(1.0, static_cast<double>(entries[place].spam) + entries[place].ham));
  };
  double total = tuning.unmatched_weight;
  for (const std::size_t place : sample) total += weight_of(place);
  double likeness = 0;
  for (const std::size_t place : sample) {
    const auto spam =
        static_cast<double>(std::ranges::equal_range(user.spam_texts, entries[place].id).size());
    const auto ham = static_cast<double>(std::ranges::equal_range(user.ham_texts, entries[place].id).size());
    if (spam != ham) likeness += weight_of(place) / total * (spam - ham) / (spam + ham);
  }
  return likeness;
}

// Draws the score of a near-copy of the user's decisions all the way to their side.
double pull_of_text(double likeness, double score, const Tuning::Personal& tuning) {
  const double nearness =
      std::clamp((std::abs(likeness) - tuning.unrelated) / (tuning.near_copy - tuning.unrelated), 0.0, 1.0);
  const double distance = std::copysign(tuning.corrected_score, likeness) - score;
  return distance * likeness > 0 ? nearness * distance : 0;
}

double discount_of_lone_report(const JunkedSender& junked, const SharedScore& shared,
                               const Tuning::Personal& tuning) {
  const double largest = junked.largest_discount;
  if (largest >= 0) return 0;
  // A feature that is in no more spam than this sender's lessons probably came from them.
  double taught = 0;
  for (std::size_t i = 0; i < shared.parts.size(); ++i) {
    const std::uint32_t in_spam = shared.entries[i].spam;
    if (in_spam > 0 && in_spam <= junked.lessons) taught += std::max(shared.parts[i], 0.0F);
  }
  const double discount = std::max(largest, -tuning.lone_report_discount * shared.slope * taught);
  if (junked.lessons > 1) return discount;
  // With one lesson, it is known what the sender's mail scored without it, and the discount stops there.
  const double score_before = tuning.corrected_score + largest;
  return std::max(discount, std::min(score_before - shared.score, 0.0));
}

}  // namespace

std::vector<FeatureId> remembered_text(const Lesson& lesson) {
  if (lesson.user.empty() || !is_decision(lesson.act())) return {};
  return sampled_ids(lesson.features, kTuning.personal.sample_size);
}

Adjustment mildest_adjustment(const ModelSource& model, const Features& features, const SharedScore& shared,
                              std::span<const std::string> users, const Tuning& tuning) {
  const auto sample = text_sample(features, users.empty() ? 0 : kTuning.personal.sample_size);
  const Adjustment of_stranger{
      .lone_report = discount_of_lone_report(model.junked_sender(features.sender), shared, tuning.personal),
      .reputation = shared.reputation.weight};
  const auto adjustment_for = [&](const std::string& name) {
    Adjustment adjustment = of_stranger;
    const auto user = model.user_record(name);
    if (!user) return adjustment;
    if (const auto sender = user->senders.find(features.sender); sender != user->senders.end()) {
      const auto& [lessons, bias, last_junked] = sender->second;
      adjustment.own_lessons = shared.reputation.breaks_habit ? std::max(bias, 0.0F) : bias;
      if (lessons.spam > 0) {
        adjustment.lone_report = 0;
        adjustment.reputation = std::max(adjustment.reputation, 0.0);
      }
    }
    const double likeness = likeness_to_decisions(*user, sample, shared.entries, tuning.personal);
    adjustment.own_lessons += pull_of_text(likeness, shared.score + adjustment.total(), tuning.personal);
    return adjustment;
  };

  std::vector<Adjustment> adjustments(users.size());
  std::ranges::transform(users, adjustments.begin(), adjustment_for);
  return users.empty() ? of_stranger : std::ranges::min(adjustments, {}, &Adjustment::total);
}

}  // namespace thresher
