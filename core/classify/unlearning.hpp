#pragma once

#include <cstdint>

#include "core/classify/verdict.hpp"

namespace thresher {

/// What goes when a lesson goes. A pruned lesson was not wrong, so what it has taught the weights stays.
enum class Unlearning { counts, counts_and_weights };

/// Takes a lesson off the `count` of its label, and takes its share off a `weight` that leans its way.
inline void take_off_lesson(Label label, Unlearning unlearning, std::uint32_t& count, float& weight) {
  if (count == 0) return;  // Only in a damaged model, which `check` reports.
  if (unlearning == Unlearning::counts_and_weights && weight * sign_of(label) > 0)
    weight -= weight / static_cast<float>(count);
  --count;
}

}  // namespace thresher
