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

Evidence weigh_each(std::span<const Entry> entries, Totals totals, Totals own, const Tuning& tuning) {
  constexpr float kTiny = 1e-20F;  // Makes the ratio of an unknown feature 1.
  const auto per_spam = static_cast<float>(feature_probability(1, others(totals.spam, own.spam)));
  const auto per_ham = static_cast<float>(feature_probability(1, others(totals.ham, own.ham)));
  const Tuning::Bayes bayes = tuning.bayes;
  const float least_input = tuning.perceptron.least_input;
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

}  // namespace

Evidence weigh(const Features& features, std::span<const Entry> entries, Totals totals,
               std::optional<Label> counted_as, const Tuning& tuning) {
  Totals own;
  if (counted_as) own.of(*counted_as) = 1;
  Evidence evidence = weigh_each(entries, totals, own, tuning);

  const float context =
      balance_of(std::span(evidence.votes).first(features.start_of(Group::pairs)), tuning.bayes.abstentions);
  for (const Group group : kGroups) {
    const auto votes =
        std::span(evidence.votes).first(features.end_of(group)).subspan(features.start_of(group));
    const auto inputs = std::span(evidence.inputs).subspan(features.start_of(group), votes.size());
    if (group == Group::pairs || group == Group::words) discount_padding(votes, inputs, context, tuning);
    const float group_weight = tuning.bayes.group_weights[static_cast<std::size_t>(group)];
    const float squares = sum_of(inputs, kSquare);
    const float input_scale = group_weight / std::sqrt(tuning.perceptron.quorum + squares);
    scale(inputs, input_scale);
    evidence.squared_inputs += squares * input_scale * input_scale;
    scale(votes, group_weight);
  }
  if (tuning.bayes.range > 0) {
    scale(evidence.votes,
          tuning.bayes.range / (tuning.bayes.abstentions + sum_of(evidence.votes, kAbsolute)));
  }
  evidence.bayes = sum_of(evidence.votes, kItself);
  return evidence;
}

}  // namespace thresher
