#include "core/classify/learner.hpp"

#include <map>

namespace thresher {

ModelChange learn(const EntrySource& entries, const Summary& summary, std::span<Example> added,
                  std::span<const Example> removed, LessonPool& /*pool*/) {
  ModelChange change{.summary = summary};
  std::map<FeatureId, Totals> deltas;
  const auto count = [&](const Example& lesson, std::uint32_t step) {
    const auto label = lesson.label == Label::spam ? &Totals::spam : &Totals::ham;
    change.summary.totals.*label += step;
    for (const FeatureId id : counted_ids(lesson)) deltas[id].*label += step;
  };
  for (const Example& lesson : added) count(lesson, 1);
  for (const Example& lesson : removed) count(lesson, -1);

  std::vector<FeatureId> ids;
  ids.reserve(deltas.size());
  for (const auto& delta : deltas) ids.push_back(delta.first);
  change.entries = entries.lookup(ids);
  for (Entry& entry : change.entries) {
    entry.spam += deltas[entry.id].spam;
    entry.ham += deltas[entry.id].ham;
  }
  return change;
}

std::vector<FeatureId> counted_ids(const Example& lesson) {
  return lesson.features.ids;
}

}  // namespace thresher
