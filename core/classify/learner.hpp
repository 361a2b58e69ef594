#pragma once

#include <span>
#include <vector>

#include "core/classify/model_update.hpp"

namespace thresher {

/// The learner takes this many lessons at a time at most, which bounds its memory.
inline constexpr std::size_t kLessonsPerBatch = 4096;

struct Learning {
  ModelChange change;
  std::vector<SenderVote> votes;  ///< One for each added lesson.
};

/// Unlearns `removed`, learns `added`, and writes each added lesson's appraisal into it. A relabelled lesson
/// is in both. `added` are oldest first. They are scored by cross-validation, and the model is trained again
/// without those that are probably wrong. It looks up entries once, and the result depends only on the
/// arguments.
Learning learn(ModelState model, std::span<Lesson> added, std::span<const Lesson> removed,
               const Tuning& tuning = kTuning);

}  // namespace thresher
