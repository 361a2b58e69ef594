#include "core/classify/model_update.hpp"

namespace thresher {
namespace {

std::uint32_t& count_in(Entry& entry, Label label) {
  return label == Label::spam ? entry.spam : entry.ham;
}

std::vector<IndexedLesson> index_lessons(SlotIndex& index, std::span<const Lesson> lessons) {
  // In a large batch, a feature occurs in about this many lessons.
  constexpr std::size_t kLessonsToAFeature = 3;
  std::size_t features = 0;
  for (const Lesson& lesson : lessons) features += lesson.features.ids.size();
  index.make_room(features / kLessonsToAFeature);

  std::vector<IndexedLesson> indexed;
  indexed.reserve(lessons.size());
  for (const Lesson& lesson : lessons) indexed.push_back({&lesson, index.slots_of(lesson.features.ids)});
  return indexed;
}

}  // namespace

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

ModelUpdate::ModelUpdate(ModelState before, std::span<const Lesson> added, std::span<const Lesson> removed)
    : summary(before.summary),
      track_records(std::move(before.track_records)),
      senders(std::move(before.senders)),
      for_each(before.for_each) {
  SlotIndex index;
  arriving = index_lessons(index, added);
  leaving = index_lessons(index, removed);
  slots_by_id_ = index.take_sorted();

  std::vector<FeatureId> ids(slots_by_id_.size());
  std::ranges::transform(slots_by_id_, ids.begin(), &SlotIndex::Cell::id);
  originals_ = before.entries.lookup(ids);
  entries.resize(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) entries[slots_by_id_[i].slot] = originals_[i];
}

void ModelUpdate::count_features(const IndexedLesson& indexed, int step) {
  const Label label = indexed.lesson->label;
  summary.counted.of(label) += step;
  for (const std::uint32_t slot : indexed.slots) count_in(entries[slot], label) += step;
}

void ModelUpdate::remove(const IndexedLesson& indexed, Unlearning unlearning) {
  const Lesson& lesson = *indexed.lesson;
  summary = with_lessons(summary, {}, {&lesson, 1});
  if (lesson.appraisal.standing == Standing::waiting) {
    --summary.waiting;
    return;
  }
  track_records[user_act_of(lesson)].add(lesson.appraisal, -1);
  senders.remove(sender_vote(lesson), unlearning);
  if (lesson.appraisal.standing != Standing::shared) return;
  --summary.counted.of(lesson.label);
  for (const std::uint32_t slot : indexed.slots) {
    Entry& entry = entries[slot];
    take_off_lesson(lesson.label, unlearning, count_in(entry, lesson.label), entry.weight);
    if (!entry.is_counted()) entry.weight = 0;
  }
}

Evidence ModelUpdate::evidence_for(const IndexedLesson& indexed, std::optional<Label> counted_as,
                                   const Tuning& tuning) const {
  std::vector<Entry> own(indexed.slots.size());
  std::ranges::transform(indexed.slots, own.begin(), [this](std::uint32_t slot) { return entries[slot]; });
  return weigh(indexed.lesson->features, own, summary.counted, counted_as, tuning);
}

ModelChange ModelUpdate::finish() {
  EntryChanges changes;
  changes.records.reserve(originals_.size());
  for (std::size_t i = 0; i < originals_.size(); ++i)
    changes.add(originals_[i], entries[slots_by_id_[i].slot]);
  return {std::move(changes), summary, std::move(track_records), std::move(senders)};
}

}  // namespace thresher
