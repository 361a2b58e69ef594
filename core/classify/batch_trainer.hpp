#pragma once

#include <span>
#include <vector>

#include "core/classify/model_update.hpp"

namespace thresher {

struct TrainedLesson {
  Appraisal appraisal;
  double score = 0;  ///< What a model that was not trained on the lesson gave it.
};

/// Teaches the shared model its arriving lessons, which the summary's totals already include. They
/// are scored by cross-validation, and the model is trained again without those that are probably wrong. The
/// order of the lessons makes no difference. Returns a result for each.
std::vector<TrainedLesson> train_batch(ModelUpdate& model, const Tuning& tuning);

}  // namespace thresher
