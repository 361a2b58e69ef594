#include "core/classify/perceptron.hpp"

#include <algorithm>
#include <numeric>

namespace thresher {
namespace {

// Ham is held further off, because losing it costs more.
constexpr double kHamMargin = 2;
constexpr double kSpamMargin = 1.5;
constexpr double kLargestStep = 0.3;

}  // namespace

double activation(std::span<const Entry> entries, Stimulus stimulus) {
  float sum = 0;
  for (std::size_t i = 0; i < stimulus.slots.size(); ++i) {
    sum += entries[stimulus.slots[i]].weight * stimulus.inputs[i];
  }
  return sum;
}

void reinforce(std::span<Entry> entries, Stimulus stimulus, double step) {
  if (step == 0) return;
  for (std::size_t i = 0; i < stimulus.slots.size(); ++i) {
    entries[stimulus.slots[i]].weight += static_cast<float>(step) * stimulus.inputs[i];
  }
}

double step_for(Label label, double raw, std::span<const float> inputs) {
  const double shortfall = (label == Label::spam ? kSpamMargin : kHamMargin) - sign_of(label) * raw;
  if (shortfall <= 0) return 0;
  const double squares = std::inner_product(inputs.begin(), inputs.end(), inputs.begin(), 0.0F);
  return sign_of(label) * std::min(kLargestStep, shortfall / squares);
}

}  // namespace thresher
