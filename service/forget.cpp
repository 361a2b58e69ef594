#include "service/forget.hpp"

#include <set>

#include "service/categories/teach.hpp"
#include "service/retrain.hpp"

namespace thresher {
namespace {

struct ChosenLessons {
  std::vector<LessonKey> of_spam;
  std::vector<LessonKey> of_categories;
};

ChosenLessons lessons_chosen(Store& store, const LessonChoice& choice) {
  auto transaction = store.read();
  ChosenLessons chosen;
  if (choice.category) {
    chosen.of_categories = lessons_of_category(transaction, *choice.category);
  } else if (choice.messages && !choice.since) {
    chosen = {lessons_about(transaction, *choice.messages),
              category_lessons_about(transaction, *choice.messages)};
  } else {
    const Time since = choice.since.value_or(Time());
    chosen = {lessons_of_user(transaction, choice.user.value(), since),
              category_lessons_of_user(transaction, choice.user.value(), since)};
  }
  std::set<Digest> messages;
  if (choice.messages) messages.insert(choice.messages->begin(), choice.messages->end());
  const auto is_spared = [&](const LessonKey& lesson) {
    return (choice.user && lesson.user != *choice.user) ||
           (choice.messages && !messages.contains(lesson.digest));
  };
  std::erase_if(chosen.of_spam, is_spared);
  std::erase_if(chosen.of_categories, is_spared);
  return chosen;
}

bool is_quick_to_rebuild(Store& store) {
  auto transaction = store.read();
  return StoredModel(transaction).summary().totals.both() <= kMostLessonsRebuiltAtOnce;
}

}  // namespace

std::size_t forget(Store& store, HashKey key, const LessonChoice& choice, const ProgressReport& report) {
  const ChosenLessons chosen = lessons_chosen(store, choice);
  const std::size_t of_spam = forget_lessons(store, key, chosen.of_spam).forgotten;
  const std::size_t of_categories = forget_category_lessons(store, key, chosen.of_categories).forgotten;
  const bool is_by_message_alone = choice.messages && !choice.since && choice.user.value_or("").empty();
  if (of_spam > 0 && (!is_by_message_alone || is_quick_to_rebuild(store)))
    rebuild_when_free(store.location(), report);
  return of_spam + of_categories;
}

}  // namespace thresher
