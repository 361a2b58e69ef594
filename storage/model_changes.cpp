#include "storage/model_changes.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/parts.hpp"
#include "platform/parallel.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/track_records.hpp"

namespace thresher {

void store_change(Transaction& transaction, StoredModel& model, ModelChange change) {
  model.change(std::move(change.changes), change.summary);
  save_track_records(transaction, change.records);
}

void add_stored_lessons(Transaction& transaction, std::span<const LessonNumber> numbers, Rebuild& rebuild,
                        const ProgressReport& report) {
  std::size_t done = 0;
  for (const auto batch : in_parts(numbers, kLessonsPerBatch)) {
    auto lessons = lessons_numbered(transaction, batch);
    rebuild.add(lessons);
    if (report) report(done += batch.size(), numbers.size());
  }
}

void store_rebuild(Transaction& transaction, const Rebuild& rebuild) {
  StoredModel(transaction).replace(rebuild.table().entries(), rebuild.summary());
  rewrite_appraisals(transaction, rebuild.appraisals());
  delete_all_track_records(transaction);
  save_track_records(transaction, rebuild.records());
}

void rebuild_model(Transaction& transaction) {
  Rebuild rebuild(in_parallel);
  add_stored_lessons(transaction, list_lessons(transaction), rebuild);
  rebuild.settle();
  store_rebuild(transaction, rebuild);
}

void rebuild_with_new_lessons(Transaction& transaction, std::vector<Lesson> added) {
  std::vector<Lesson> lessons = std::move(added);
  const std::size_t new_count = lessons.size();
  for_each_lesson(transaction, [&](Lesson stored) { lessons.push_back(std::move(stored)); });
  std::ranges::sort(lessons, {}, [](const Lesson& lesson) {
    return std::pair(bytes_of(lesson.digest), std::string_view(lesson.user));
  });
  Rebuild rebuild(in_parallel);
  rebuild.add(lessons);
  rebuild.settle();
  store_rebuild(transaction, rebuild);

  std::ranges::sort(lessons, {}, &Lesson::number);
  insert_lessons(transaction, std::span(lessons).last(new_count));
}

}  // namespace thresher
