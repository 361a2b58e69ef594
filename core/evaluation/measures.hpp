#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/classify/verdict.hpp"

namespace thresher {

/// How a message with a known label was judged before it was learnt.
struct Outcome {
  Label label = Label::ham;
  Verdict verdict = Verdict::unsure;
  double score = 0;
};

/// From 0 to 1. Nothing for a share of no messages.
using Share = std::optional<double>;

Share ratio(std::size_t part, std::size_t whole);

/// Spam is the positive class. Unsure mail is delivered, so it counts as a negative.
class Confusion {
 public:
  explicit Confusion(std::span<const Outcome> outcomes);

  std::size_t count(Label label, Verdict verdict) const;
  std::size_t total(Label label) const;
  std::size_t marked(Label label) const { return count(label, Verdict::spam); }
  std::size_t delivered(Label label) const { return total(label) - marked(label); }

  Share precision() const;
  Share recall() const;
  Share specificity() const;
  Share negative_predictive_value() const;

 private:
  std::array<std::array<std::size_t, 3>, 2> counts_{};
};

/// What marking all mail from one score upwards would do.
struct RocPoint {
  std::size_t ham_lost = 0;
  std::size_t spam_caught = 0;
};

/// From marking nothing to marking everything, with a point for each distinct score.
std::vector<RocPoint> roc_curve(std::span<const Outcome> outcomes);

/// 1 - ROCA: the chance that a random ham scores above a random spam. A tie counts as half.
Share area_above(std::span<const RocPoint> curve);

/// The verdicts that other thresholds would have given.
Confusion confusion_at(std::span<const Outcome> outcomes, const Thresholds& thresholds);

/// Indexes of up to `most` messages with this label and the wrong verdict, or unsure, the worst first.
std::vector<std::size_t> worst_mistakes(std::span<const Outcome> outcomes, Label label, std::size_t most);

}  // namespace thresher
