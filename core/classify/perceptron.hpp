#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/classify/evidence.hpp"

namespace thresher {

/// Several perceptrons are trained side by side, since fetching a feature's weights costs more than using
/// them. One for each fold is not shown that fold's lessons, so that it can score them as new mail. The last
/// one is shown them all, and is the one that the model keeps.
inline constexpr std::size_t kFolds = 3;
inline constexpr std::size_t kKeptPerceptron = kFolds;
using PerPerceptron = std::array<float, kFolds + 1>;

/// A lesson as the perceptrons see it.
struct TrainingExample {
  Label label = Label::ham;
  std::span<const std::uint32_t> slots;  ///< Where each feature's weights are.
  Evidence evidence;
  std::size_t fold = 0;
};

/// A feature has one weight: the difference between its weight for spam and its weight for ham.
class Perceptrons {
 public:
  /// All start from the weights of these entries, which are by slot.
  explicit Perceptrons(std::span<const Entry> entries);

  /// The Bayes score plus the sum of the inputs times their weights. Positive for spam.
  PerPerceptron raw_scores(const TrainingExample& example) const;

  /// The passive-aggressive rule: takes the smallest step that puts the example a safe margin on the side of
  /// its label, but no larger than it may take. It changes nothing if the example is there already.
  void train(const TrainingExample& example, const Tuning& tuning = kTuning);

  /// The same for an example that the model disputes. Each feature's step is divided by the number of lessons
  /// that hold it, so that the verdict turns on the example's near-copies and little else. `entries` are by
  /// slot.
  void train_rare_features(const TrainingExample& example, std::span<const Entry> entries,
                           float largest_change, const Tuning& tuning = kTuning);

  float kept_weight(std::size_t slot) const { return weights_[slot][kKeptPerceptron]; }

 private:
  /// A step of 1 adds `direction` to the example's weights, which changes its raw score by `effect`.
  void step(const TrainingExample& example, std::span<const float> direction, float effect,
            float largest_step, const Tuning& tuning);

  std::vector<PerPerceptron> weights_;
};

}  // namespace thresher
