#include "core/evaluation/measures.hpp"

#include <algorithm>
#include <numeric>

namespace thresher {

Share ratio(std::size_t part, std::size_t whole) {
  if (whole == 0) return std::nullopt;
  return static_cast<double>(part) / static_cast<double>(whole);
}

Confusion::Confusion(std::span<const Outcome> outcomes) {
  for (const Outcome& outcome : outcomes) {
    ++counts_.at(static_cast<std::size_t>(outcome.label)).at(static_cast<std::size_t>(outcome.verdict));
  }
}

std::size_t Confusion::count(Label label, Verdict verdict) const {
  return counts_.at(static_cast<std::size_t>(label)).at(static_cast<std::size_t>(verdict));
}

std::size_t Confusion::total(Label label) const {
  const auto& row = counts_.at(static_cast<std::size_t>(label));
  return std::accumulate(row.begin(), row.end(), std::size_t{0});
}

Share Confusion::precision() const {
  return ratio(marked(Label::spam), marked(Label::spam) + marked(Label::ham));
}

Share Confusion::recall() const {
  return ratio(marked(Label::spam), total(Label::spam));
}

Share Confusion::specificity() const {
  return ratio(delivered(Label::ham), total(Label::ham));
}

Share Confusion::negative_predictive_value() const {
  return ratio(delivered(Label::ham), delivered(Label::ham) + delivered(Label::spam));
}

std::vector<RocPoint> roc_curve(std::span<const Outcome> outcomes) {
  std::vector<Outcome> ranked(outcomes.begin(), outcomes.end());
  std::ranges::sort(ranked, std::greater(), &Outcome::score);
  std::vector<RocPoint> curve(1);
  RocPoint point;
  for (std::size_t i = 0; i < ranked.size(); ++i) {
    ++(ranked[i].label == Label::spam ? point.spam_caught : point.ham_lost);
    if (i + 1 == ranked.size() || ranked[i + 1].score != ranked[i].score) curve.push_back(point);
  }
  return curve;
}

Share area_above(std::span<const RocPoint> curve) {
  const auto [ham, spam] = curve.back();
  std::size_t doubled = 0;
  for (std::size_t i = 1; i < curve.size(); ++i) {
    const std::size_t width = curve[i].ham_lost - curve[i - 1].ham_lost;
    doubled += width * (2 * spam - curve[i].spam_caught - curve[i - 1].spam_caught);
  }
  return ratio(doubled, 2 * ham * spam);
}

Confusion confusion_at(std::span<const Outcome> outcomes, const Thresholds& thresholds) {
  std::vector<Outcome> rejudged(outcomes.begin(), outcomes.end());
  for (Outcome& outcome : rejudged) outcome.verdict = decide(outcome.score, thresholds);
  return Confusion(rejudged);
}

std::vector<std::size_t> worst_mistakes(std::span<const Outcome> outcomes, Label label, std::size_t most) {
  const bool is_spam = label == Label::spam;
  std::vector<std::size_t> wrong;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    const Verdict right = is_spam ? Verdict::spam : Verdict::ham;
    if (outcomes[i].label == label && outcomes[i].verdict != right) wrong.push_back(i);
  }
  std::ranges::stable_sort(wrong, {},
                           [&](std::size_t i) { return is_spam ? outcomes[i].score : -outcomes[i].score; });
  wrong.resize(std::min(wrong.size(), most));
  return wrong;
}

}  // namespace thresher
