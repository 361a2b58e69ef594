#include "core/classify/perceptron.hpp"

#include <algorithm>

namespace thresher {
namespace {

void add_scaled(PerPerceptron& sums, PerPerceptron values, float factor) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i] * factor;
}

}  // namespace

Perceptrons::Perceptrons(std::span<const Entry> entries) : weights_(entries.size()) {
  for (std::size_t slot = 0; slot < entries.size(); ++slot) weights_[slot].fill(entries[slot].weight);
}

PerPerceptron Perceptrons::raw_scores(const TrainingExample& example) const {
  PerPerceptron sums;
  sums.fill(static_cast<float>(example.evidence.bayes));
  for (std::size_t i = 0; i < example.slots.size(); ++i) {
    add_scaled(sums, weights_[example.slots[i]], example.evidence.inputs[i]);
  }
  return sums;
}

void Perceptrons::train(const TrainingExample& example, const Tuning& tuning) {
  if (example.evidence.squared_inputs == 0) return;
  const auto sign = static_cast<float>(sign_of(example.label));
  const float margin =
      example.label == Label::spam ? tuning.perceptron.spam_margin : tuning.perceptron.ham_margin;
  const PerPerceptron raw = raw_scores(example);
  PerPerceptron changes{};
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (i == example.fold) continue;
    const float step = (margin - sign * raw[i]) / example.evidence.squared_inputs;
    changes[i] = sign * std::clamp(step, 0.0F, example.largest_step);
  }
  if (changes == PerPerceptron{}) return;
  for (std::size_t i = 0; i < example.slots.size(); ++i) {
    add_scaled(weights_[example.slots[i]], changes, example.evidence.inputs[i]);
  }
}

}  // namespace thresher
