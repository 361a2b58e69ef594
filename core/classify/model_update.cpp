#include "core/classify/model_update.hpp"

#include <algorithm>

#include "core/classify/personal.hpp"

namespace thresher {
namespace {

std::uint32_t& count_in(Entry& entry, Label label) {
  return label == Label::spam ? entry.spam : entry.ham;
}

std::vector<FeatureId> record_ids(const Lesson& lesson) {
  auto ids = text_record_ids(lesson);
  std::ranges::copy(sender_record_ids(sender_vote(lesson)), std::back_inserter(ids));
  return ids;
}

void lower_count(Entry& entry, Label label, ModelUpdate::Weights weights) {
  std::uint32_t& count = count_in(entry, label);
  if (count == 0) return;  // Only in a damaged model, which `check` reports.
  if (weights == ModelUpdate::Weights::unlearn && entry.weight * sign_of(label) > 0) {
    entry.weight -= entry.weight / static_cast<float>(count);
  }
  --count;
  if (!entry.is_counted()) entry.weight = 0;
}

}  // namespace

std::vector<FeatureId> counted_ids(const Lesson& lesson) {
  if (lesson.appraisal.standing == Standing::waiting) return {};
  auto ids = record_ids(lesson);
  if (lesson.appraisal.standing == Standing::shared) {
    ids.insert(ids.end(), lesson.features.ids.begin(), lesson.features.ids.end());
  }
  return ids;
}

Summary with_lessons(Summary summary, std::span<const Lesson> added, std::span<const Lesson> removed) {
  const auto tally = [&summary](const Lesson& lesson, int step) {
    summary.totals.of(lesson.label) += step;
    ++summary.changes.of(lesson.label);
    if (!lesson.user.empty()) summary.of_users += step;
  };
  for (const Lesson& lesson : removed) tally(lesson, -1);
  for (const Lesson& lesson : added) tally(lesson, 1);
  return summary;
}

std::vector<IndexedLesson> ModelUpdate::index(std::span<const Lesson> lessons) {
  // In a large batch, a feature occurs in about this many lessons.
  constexpr std::size_t kLessonsToAFeature = 3;
  std::size_t features = 0;
  for (const Lesson& lesson : lessons) features += lesson.features.ids.size();
  cache.make_room(features / kLessonsToAFeature);

  std::vector<IndexedLesson> indexed;
  indexed.reserve(lessons.size());
  for (const Lesson& lesson : lessons) {
    cache.reserve(record_ids(lesson));
    indexed.push_back({&lesson, cache.reserve(lesson.features.ids)});
  }
  return indexed;
}

void ModelUpdate::count_features(const IndexedLesson& indexed, int step) {
  const Label label = indexed.lesson->label;
  summary.counted.of(label) += step;
  for (const std::uint32_t slot : indexed.slots) count_in(cache.at(slot), label) += step;
}

void ModelUpdate::enter(const Lesson& lesson, double score, const Tuning& tuning) {
  records[source_of(lesson)].add(lesson.appraisal);
  for (const std::uint32_t slot : cache.reserve(text_record_ids(lesson))) {
    ++count_in(cache.at(slot), lesson.label);
  }
  cast_vote(
      sender_vote(lesson, score), [this](FeatureId id) -> Entry& { return entry(id); }, tuning);
}

void ModelUpdate::remove(const IndexedLesson& indexed, Weights weights) {
  const Lesson& lesson = *indexed.lesson;
  summary = with_lessons(summary, {}, {&lesson, 1});
  records[source_of(lesson)].add(lesson.appraisal, -1);
  if (lesson.appraisal.standing == Standing::waiting) --summary.waiting;
  if (lesson.appraisal.standing == Standing::shared) --summary.counted.of(lesson.label);
  for (const std::uint32_t slot : cache.reserve(counted_ids(lesson))) {
    lower_count(cache.at(slot), lesson.label, weights);
  }
}

Evidence ModelUpdate::evidence_for(const IndexedLesson& indexed, std::optional<Label> counted_as,
                                   const Tuning& tuning) const {
  return weigh(indexed.lesson->features, cache.copies_of(indexed.slots), summary.counted, counted_as, tuning);
}

}  // namespace thresher
