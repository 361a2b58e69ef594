#include "core/classify/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/classify/bayes.hpp"
#include "core/classify/fast_math.hpp"

namespace thresher {
namespace {

constexpr auto kItself = [](float value) { return value; };
constexpr auto kAbsolute = [](float value) { return std::abs(value); };
constexpr auto kSquare = [](float value) { return value * value; };

// A count without the message itself.
float others(std::uint32_t count, std::uint32_t own) {
  return static_cast<float>(count - std::min(count, own));
}

Evidence weigh_each(std::span<const Entry> entries, Totals totals, Totals own, const Tuning::Bayes bayes,
                    float least_input) {
  constexpr float kTiny = 1e-20F;  // Makes the ratio of an unknown feature 1.
  const auto per_spam = static_cast<float>(feature_probability(1, others(totals.spam, own.spam)));
  const auto per_ham = static_cast<float>(feature_probability(1, others(totals.ham, own.ham)));
  const float per_log =
      bayes.commonness_discount / quick_log(static_cast<float>(totals.ham + totals.spam + 2));

  const auto vote_and_input = [=](float spam, float ham) {
    const float anywhere = spam + ham;
    const float in_spam = spam * per_spam;
    const float in_ham = ham * per_ham;
    const Smoothing<float> smoothing{
        .weight = bayes.smoothing_weight,
        .assumed = bayes.assumed + bayes.assumed_from_counts * (in_spam + in_ham) / 2 + kTiny};
    const float ratio = quick_log(weighted_probability(in_spam, anywhere, smoothing) /
                                  weighted_probability(in_ham, anywhere, smoothing));
    const float rarity = 1 - quick_log(anywhere + 1) * per_log;
    return std::pair(ratio * rarity, (std::abs(ratio) + least_input) * rarity);
  };

  const auto counts_at = [&](std::size_t i) {
    return std::pair(others(entries[i].spam, own.spam), others(entries[i].ham, own.ham));
  };
  auto [votes, inputs] = transform_pairs(entries.size(), counts_at, vote_and_input);
  return {std::move(votes), std::move(inputs)};
}

// From -1 if all the votes are for ham to 1 if all are for spam.
float balance_of(std::span<const float> votes, float abstentions) {
  return sum_of(votes, kItself) / (abstentions + sum_of(votes, kAbsolute));
}

// Spammers bury their pitch in ordinary words. `context` is the balance of all that is not text.
void discount_padding(std::span<float> votes, std::span<float> inputs, float context, const Tuning& tuning) {
  const Tuning::Padding& padding = tuning.padding;
  const std::size_t passages = votes.size() / padding.passage;
  if (passages < 2) return;
  const auto part = [&](std::span<float> all, std::size_t passage) {
    return all.first((passage + 1) * all.size() / passages).subspan(passage * all.size() / passages);
  };
  std::vector<float> balances(passages);
  for (std::size_t passage = 0; passage < passages; ++passage) {
    balances[passage] = balance_of(part(votes, passage), tuning.bayes.abstentions);
  }
  const float most = std::ranges::max(balances);
  const float suspicion = std::min(1.0F, (most + context) / 2 / padding.full_suspicion);
  if (suspicion <= 0) return;
  for (std::size_t passage = 0; passage < passages; ++passage) {
    const float excess = std::min(0.0F, most - padding.contrast) - balances[passage];
    if (excess <= 0) continue;
    const float share = std::exp(-suspicion * excess / padding.step);
    scale(part(votes, passage), share);
    scale(part(inputs, passage), share);
  }
}

// Each section is compared among the lessons that had it, so that merely having it says nothing. For the same
// reason the perceptron, which cannot tell a missing section from a missing feature, gets no input from it.
void weigh_origin(std::span<const FeatureId> ids, std::span<const Entry> entries, Totals own,
                  const Tuning& tuning, Evidence& evidence) {
  const auto votes = std::span(evidence.votes).first(ids.size());
  std::ranges::fill(std::span(evidence.inputs).first(ids.size()), 0);
  Tuning::Bayes bayes = tuning.bayes;
  bayes.commonness_discount = 0;  // These features are few, so they form no crowds.
  for (std::size_t start = 0, end = 0; start < ids.size(); start = end) {
    end = std::find_if(ids.begin() + std::ptrdiff_t(start) + 1, ids.end(), opens_section) - ids.begin();
    const Totals totals{.ham = entries[start].ham, .spam = entries[start].spam};
    const float rarer = std::min(others(totals.ham, own.ham), others(totals.spam, own.spam));
    std::vector<float> section = weigh_each(entries.first(end).subspan(start), totals, own, bayes, 0).votes;
    scale(section, rarer / (rarer + tuning.origin.lessons_for_half_vote));
    std::ranges::copy(section, &votes[start]);
  }
  scale(votes, tuning.origin.range / (tuning.origin.abstentions + sum_of(votes, kAbsolute)));
}

}  // namespace

Evidence weigh(const Features& features, std::span<const Entry> entries, Totals totals,
               std::optional<Label> counted_as, const Tuning& tuning) {
  Totals own;
  if (counted_as) own.of(*counted_as) = 1;
  Evidence evidence = weigh_each(entries, totals, own, tuning.bayes, tuning.perceptron.least_input);
  const std::size_t origin_size = features.end_of(Group::origin);
  weigh_origin(std::span(features.ids).first(origin_size), entries, own, tuning, evidence);

  const auto content = std::span(evidence.votes).subspan(origin_size);
  const float context =
      balance_of(content.first(features.start_of(Group::pairs) - origin_size), tuning.bayes.abstentions);
  for (std::size_t i = 0; i < kContentGroups.size(); ++i) {
    const Group group = kContentGroups[i];
    const auto votes =
        std::span(evidence.votes).first(features.end_of(group)).subspan(features.start_of(group));
    const auto inputs = std::span(evidence.inputs).subspan(features.start_of(group), votes.size());
    if (group == Group::pairs || group == Group::words) discount_padding(votes, inputs, context, tuning);
    const float group_weight = tuning.bayes.group_weights[i];
    const float squares = sum_of(inputs, kSquare);
    const float input_scale = group_weight / std::sqrt(tuning.perceptron.quorum + squares);
    scale(inputs, input_scale);
    evidence.squared_inputs += squares * input_scale * input_scale;
    scale(votes, group_weight);
  }
  if (tuning.bayes.range > 0)
    scale(content, tuning.bayes.range / (tuning.bayes.abstentions + sum_of(content, kAbsolute)));
  evidence.bayes = sum_of(std::span(evidence.votes).first(origin_size), kItself) + sum_of(content, kItself);
  return evidence;
}

}  // namespace thresher
