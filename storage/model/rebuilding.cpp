#include "storage/model/rebuilding.hpp"

#include <algorithm>

#include "core/bytes.hpp"
#include "core/parts.hpp"
#include "platform/parallel.hpp"
#include "storage/model/stored_table.hpp"
#include "storage/tables/lessons.hpp"
#include "storage/tables/senders.hpp"
#include "storage/tables/summary.hpp"
#include "storage/tables/track_records.hpp"
#include "storage/tables/users.hpp"

namespace thresher {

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
  StoredFeatures features(transaction);
  features.replace(rebuild.table().records());
  write_summary(transaction, rebuild.summary());
  rewrite_appraisals(transaction, rebuild.appraisals());
  delete_all_track_records(transaction);
  save_track_records(transaction, rebuild.track_records());
  delete_all_sender_records(transaction);
  save_sender_records(transaction, rebuild.senders(), features.version());
  delete_all_users(transaction);
  mark_users_changed(transaction, rebuild.track_records(), features.version());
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
