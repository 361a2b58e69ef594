#include "core/classify/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "core/classify/bayes.hpp"

namespace thresher {
namespace {

constexpr double kSmoothingWeight = 0.1;
// Bayes' score is the balance of the votes. This much weight on neither side keeps a few from deciding it.
constexpr float kAbstentions = 6;
constexpr float kBayesRange = 2;
constexpr float kPower = 0;
constexpr std::size_t kPassage = 64;
constexpr float kFocus = 3;
constexpr float kPassageDoubt = 10;
constexpr float kFloor = -1;
constexpr float kFewPassages = 2;
constexpr float kGate = 0.3;
constexpr float kKeep = 0;
// A feature that the counts call neutral still has this much input.
constexpr float kLeastInput = 2;
constexpr float kWordsVoice = 1.2;
constexpr float kPairsVoice = 1;
constexpr float kRouteVoice = 1;
constexpr float kTitleVoice = 1;
constexpr float kStructureVoice = 1;
constexpr float kHeadersVoice = 1;
constexpr float kN0 = 20;

// ln(1 + count), which for most features is a small count.
float log_of_one_more(std::uint32_t count) {
  static const auto kSmall = [] {
    std::array<float, 1024> logs{};
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] = std::log1p(static_cast<float>(i));
    return logs;
  }();
  return count < kSmall.size() ? kSmall[count] : std::log(static_cast<float>(count) + 1);
}

// ln(Pw(f|spam) / Pw(f|ham)), assuming at first that the feature is as likely in one as in the other.
float log_ratio(Totals holding, Totals totals) {
  const double spam = feature_probability(holding.spam, totals.spam);
  const double ham = feature_probability(holding.ham, totals.ham);
  if (spam == ham) return 0;
  const Smoothing smoothing{.weight = kSmoothingWeight, .assumed = (spam + ham) / 2};
  const double anywhere = holding.spam + holding.ham;
  return std::log(static_cast<float>(weighted_probability(spam, anywhere, smoothing) /
                                     weighted_probability(ham, anywhere, smoothing)));
}

Totals without(Totals counts, Totals own) {
  return {.ham = counts.ham - std::min(counts.ham, own.ham),
          .spam = counts.spam - std::min(counts.spam, own.spam)};
}

void discount_padding(std::span<float> votes, std::span<float> inputs) {
  const std::size_t passages = votes.size() / kPassage;
  if (passages < kFewPassages || kFocus == 0) return;
  const auto start_of = [&](std::size_t passage) { return passage * votes.size() / passages; };
  std::vector<float> balances(passages);
  for (std::size_t passage = 0; passage < passages; ++passage) {
    float sum = 0;
    float turnout = kPassageDoubt;
    for (std::size_t i = start_of(passage); i < start_of(passage + 1); ++i) {
      sum += votes[i];
      turnout += std::abs(votes[i]);
    }
    balances[passage] = std::max(kFloor, sum / turnout);
  }
  const float most = std::ranges::max(balances);
  const float focus = kGate ? kFocus * std::clamp((most - kGate + .2f) / .4f, 0.f, 1.f) : kFocus;
  for (std::size_t passage = 0; passage < passages; ++passage) {
    const float share = std::exp(focus * (std::min(balances[passage] - std::min(most, 1 - kKeep), 0.f)));
    for (std::size_t i = start_of(passage); i < start_of(passage + 1); ++i) {
      votes[i] *= share;
      inputs[i] *= share;
    }
  }
}

void give_each_group_one_voice(const Features& features, std::span<float> all_inputs) {
  const float voices[] = {kRouteVoice, kHeadersVoice, kTitleVoice, kStructureVoice, kPairsVoice, kWordsVoice};
  for (const Group group : kGroups) {
    const auto inputs = all_inputs.first(features.end_of(group)).subspan(features.start_of(group));
    float squares = kN0;
    for (const float input : inputs) squares += input * input;
    const float scale = voices[int(group)] / std::sqrt(squares);
    for (float& input : inputs) input *= scale;
  }
}

}  // namespace

Evidence weigh(const Features& features, std::span<const Entry> entries, Totals totals,
               std::optional<Label> counted_as) {
  Totals own;
  if (counted_as) own.of(*counted_as) = 1;
  const float per_log = 1 / log_of_one_more(totals.ham + totals.spam + 1);
  totals = without(totals, own);

  Evidence evidence{std::vector<float>(entries.size()), std::vector<float>(entries.size())};
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Totals holding = without({.ham = entries[i].ham, .spam = entries[i].spam}, own);
    const float ratio = log_ratio(holding, totals);
    // Common features come in crowds that all say the same, such as the footer of a mailing list.
    const float rarity = std::max(0.0F, 1 - log_of_one_more(holding.ham + holding.spam) * per_log);
    evidence.votes[i] = ratio * rarity;
    if (kPower) evidence.votes[i] *= 1 - kPower + kPower * std::abs(evidence.votes[i]) * .4f;
    evidence.inputs[i] = (std::abs(ratio) + kLeastInput) * rarity;
  }
  for (const Group group : {Group::pairs, Group::words}) {
    const std::size_t start = features.start_of(group);
    const std::size_t size = features.end_of(group) - start;
    discount_padding(std::span(evidence.votes).subspan(start, size),
                     std::span(evidence.inputs).subspan(start, size));
  }
  float turnout = kAbstentions;
  for (const float vote : evidence.votes) turnout += std::abs(vote);
  for (float& vote : evidence.votes) {
    vote *= kBayesRange / turnout;
    evidence.bayes += vote;
  }
  give_each_group_one_voice(features, evidence.inputs);
  return evidence;
}

}  // namespace thresher
