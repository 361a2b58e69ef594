#include "service/learning/forget.hpp"

#include <set>

#include "service/categories/teach.hpp"
#include "service/learning/retrain.hpp"
#include "service/sent/records.hpp"

namespace thresher {
namespace {

struct ChosenLessons {
  std::vector<LessonKey> of_labels;
  std::vector<LessonKey> of_categories;
};

ChosenLessons lessons_chosen(Store& store, const LessonChoice& choice) {
  auto transaction = store.read();
  ChosenLessons chosen;
  if (choice.category) {
    chosen.of_categories = lessons_of_category(transaction, *choice.category);
  } else if (choice.messages && !choice.since && choice.labels.empty()) {
    chosen = {lessons_about(transaction, *choice.messages),
              category_lessons_about(transaction, *choice.messages)};
  } else {
    const Time since = choice.since.value_or(Time());
    const auto label = choice.labels.size() == 1 ? std::optional(*choice.labels.begin()) : std::nullopt;
    chosen.of_labels = lessons_of_user(transaction, choice.user.value(), since, label);
    if (choice.labels.empty())
      chosen.of_categories = category_lessons_of_user(transaction, choice.user.value(), since);
  }
  std::set<Digest> messages;
  if (choice.messages) messages.insert(choice.messages->begin(), choice.messages->end());
  const auto is_spared = [&](const LessonKey& lesson) {
    return (choice.user && lesson.user != *choice.user) ||
           (choice.messages && !messages.contains(lesson.digest));
  };
  std::erase_if(chosen.of_labels, is_spared);
  std::erase_if(chosen.of_categories, is_spared);
  return chosen;
}

}  // namespace

ForgottenLessons forget(Store& store, HashKey key, const LessonChoice& choice, const ProgressReport& report) {
  const ChosenLessons chosen = lessons_chosen(store, choice);
  const std::size_t of_labels = forget_lessons(store, key, chosen.of_labels).forgotten;
  const std::size_t of_categories =
      forget_in_parts(store, key, chosen.of_categories, apply_category_lessons).forgotten;
  const bool covers_sent_mail = choice.user && !choice.messages && !choice.category && choice.labels.empty();
  const bool has_sent_mail =
      covers_sent_mail && forget_sent_mail(store, *choice.user, choice.since.value_or(Time()));
  rebuild_if_due(store, report);
  return {of_labels, of_categories, has_sent_mail};
}

}  // namespace thresher
