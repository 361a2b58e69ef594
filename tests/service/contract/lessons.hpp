#pragma once

#include <string>

#include "service/learning/learn.hpp"
#include "storage/model/stored_model.hpp"

namespace thresher {

/// A model-written message. Each number gives another; the two labels draw on overlapping words.
std::string sample_message(int number, Label label);

/// Sample message `number`, written as `written_as` and taught as `label`.
Lesson sample_lesson(HashKey key, int number, Label written_as, Label label, std::string user = {});

LessonCounts teach(Store& store, std::vector<Lesson> wanted, const std::vector<LessonKey>& unwanted = {});
/// Teaches `count` samples of each label, numbered from `first`.
void teach_samples(Store& store, int count, int first = 0);

Model stored_model(Store& store);
std::vector<Entry> entries_of(const Model& model);
/// The same without weights.
std::vector<Entry> counts_of(const Model& model);

}  // namespace thresher
