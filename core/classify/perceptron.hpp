#pragma once

#include <cstdint>
#include <span>

#include "core/classify/verdict.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

/// The features of one message as the perceptron sees them. A feature has one weight: the difference
/// between its weight for spam and its weight for ham.
struct Stimulus {
  std::span<const std::uint32_t> slots;  ///< Where each feature's entry is.
  std::span<const float> inputs;
};

/// The sum of the inputs times their weights. Positive for spam.
double activation(std::span<const Entry> entries, Stimulus stimulus);

/// Adds `step` times each input to its weight.
void reinforce(std::span<Entry> entries, Stimulus stimulus, double step);

/// The passive-aggressive rule: the smallest step that puts `raw` a safe margin on the side of `label`,
/// but no larger than one wrong label should be allowed to take. Zero if it is there already.
double step_for(Label label, double raw, std::span<const float> inputs);

}  // namespace thresher
