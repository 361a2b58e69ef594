#include "storage/model_changes.hpp"

#include "core/parts.hpp"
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
  Rebuild rebuild;
  add_stored_lessons(transaction, list_lessons(transaction), rebuild);
  rebuild.settle();
  store_rebuild(transaction, rebuild);
}

}  // namespace thresher
