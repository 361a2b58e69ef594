#include "service/categories/teach.hpp"

#include "core/categories/topic_features.hpp"
#include "service/learning/lesson_plan.hpp"
#include "storage/model/stored_table.hpp"

namespace thresher {

CategoryLesson category_lesson_from(const Message& message, HashKey key, std::string category,
                                    std::string user, Time time) {
  return {.digest = digest_of(message, key),
          .user = std::move(user),
          .time = time,
          .example = {std::move(category), topic_features(message, key)}};
}

LessonCounts apply_category_lessons(Transaction& transaction, HashKey key, std::vector<CategoryLesson> wanted,
                                    std::span<const LessonKey> unwanted) {
  require_key(transaction, key);
  const auto plan = plan_lessons(transaction, find_category_lessons, std::move(wanted), unwanted);
  if (plan.changes_nothing()) return plan.counts;

  CategoryTally tally(list_categories(transaction));
  for (const CategoryLesson& lesson : plan.removed) tally.remove(lesson.example);
  for (const CategoryLesson& lesson : plan.added) tally.add(lesson.example);
  StoredCategoryCounts counts(transaction);
  counts.change(tally.take_changes(counts));
  counts.save();
  replace_categories(transaction, tally.categories());
  delete_category_lessons(transaction, plan.removed);
  insert_category_lessons(transaction, plan.added);
  return plan.counts;
}

}  // namespace thresher
