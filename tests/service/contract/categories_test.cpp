#include <gmock/gmock.h>

#include "core/error.hpp"
#include "service/categories/category_model.hpp"
#include "service/categories/teach.hpp"
#include "service/learning/retrain.hpp"
#include "service/upkeep/backup.hpp"
#include "service/upkeep/check.hpp"
#include "service/upkeep/prune.hpp"
#include "tests/service/contract/database.hpp"
#include "tests/service/contract/lessons.hpp"
#include "tests/support/made_up_text.hpp"

namespace thresher {
namespace {

class CategoryLessons : public OnEachDatabase {
 protected:
  using Sizes = std::map<std::string, std::int64_t>;

  static Message note(int number) { return parse_message("Subject: A note\n\n" + made_up_text(number, 60)); }

  CategoryLesson lesson(int number, std::string category, std::string user = {}) {
    return category_lesson_from(note(number), key, std::move(category), std::move(user),
                                Time(Duration(number)));
  }
  LessonCounts file(std::vector<CategoryLesson> wanted, const std::vector<LessonKey>& unwanted = {}) {
    auto transaction = store.write();
    LessonCounts counts = apply_category_lessons(transaction, key, std::move(wanted), unwanted);
    transaction.commit();
    return counts;
  }
  std::shared_ptr<const CategoryModel> current(std::shared_ptr<const CategoryModel> known = nullptr) {
    auto transaction = store.read();
    return current_categories(transaction, std::move(known));
  }
  Sizes sizes() {
    Sizes found;
    const auto model = current();
    for (const Category& category : model->categories) found[category.name] = category.messages;
    return found;
  }
  std::vector<std::string> faults() {
    auto transaction = store.read();
    return check_counts(transaction);
  }

  HashKey key = hash_key(store);
};

RUN_ON_EACH_DATABASE(CategoryLessons);

TEST_P(CategoryLessons, LearntTwiceChangeNothing) {
  file({lesson(1, "Work")});
  const auto before = current();
  EXPECT_EQ(file({lesson(1, "WORK")}).known, 1);
  EXPECT_EQ(current(before), before);
}

TEST_P(CategoryLessons, MoveWhenRelabelledAndLeaveNothingWhenForgotten) {
  file({lesson(1, "Work"), lesson(2, "Work")});
  EXPECT_EQ(file({lesson(1, "Home")}).relabelled, 1);
  EXPECT_EQ(sizes(), (Sizes{{"Home", 1}, {"Work", 1}}));
  EXPECT_EQ(current()->choose(note(1), {})->category, "Home");
  EXPECT_EQ(file({}, {key_of(lesson(1, "")), key_of(lesson(2, ""))}).forgotten, 2);
  EXPECT_EQ(sizes(), Sizes{});
  EXPECT_EQ(current()->counts.size(), 0);
}

TEST_P(CategoryLessons, KeepExactCountsThroughAnySequenceAndAFollowerKeepsUp) {
  std::mt19937 chance(1);
  auto follower = current();
  for (int step = 0; step < 60; ++step) {
    auto one = lesson(static_cast<int>(chance() % 6), std::string(1, "abcd"[chance() % 4]),
                      chance() % 2 ? "pat" : "");
    chance() % 3 == 0 ? file({}, {key_of(one)}) : file({std::move(one)});
    follower = current(follower);
  }
  EXPECT_THAT(faults(), testing::IsEmpty());
  EXPECT_EQ(follower->categories, current()->categories);
  EXPECT_EQ(follower->counts.records(), current()->counts.records());
}

TEST_P(CategoryLessons, LeaveTheSpamModelAlone) {
  teach_samples(store, 3);
  const Model before = stored_model(store);
  file({lesson(1, "Work")});
  EXPECT_EQ(stored_model(store).version, before.version);
  EXPECT_EQ(entries_of(stored_model(store)), entries_of(before));
}

TEST_P(CategoryLessons, AreCheckedAndRetrainMendsTheirCounts) {
  file({lesson(1, "Work"), lesson(2, "Work")});
  {
    auto transaction = store.write();
    delete_category_lessons(transaction, std::vector{lesson(2, "Work")});
    transaction.commit();
  }
  EXPECT_EQ(faults().size(), 2);
  retrain(location);
  EXPECT_THAT(faults(), testing::IsEmpty());
  EXPECT_EQ(sizes(), (Sizes{{"Work", 1}}));
}

TEST_P(CategoryLessons, ComeBackFromABackupButAreNotOverwrittenUnasked) {
  file({lesson(1, "Work")});
  const std::string backup = scratch.path() / "backup.db";
  back_up(store, backup, Existing::keep);
  file({lesson(1, "Home")});
  const auto follower = current();
  EXPECT_THROW(restore(store, backup, Existing::keep), Error);
  restore(store, backup, Existing::replace);
  EXPECT_EQ(current(follower)->categories.at(0).name, "Work");
}

TEST_P(CategoryLessons, GiveWayToTheSizeBudgetOldestFirst) {
  constexpr int kLessons = 400;
  const std::int64_t empty = store.used_bytes();
  std::vector<CategoryLesson> lessons;
  lessons.reserve(kLessons);
  for (int number = 0; number < kLessons; ++number)
    lessons.push_back(lesson(number, number % 2 ? "Work" : "Home"));
  file(lessons);
  Settings settings;
  settings.size_budget = empty + (store.used_bytes() - empty) * 9 / 10;
  EXPECT_TRUE(keep_within_budget(store, settings));
  EXPECT_THAT(faults(), testing::IsEmpty());
  EXPECT_GT(sizes()["Work"], kLessons / 4);
  EXPECT_EQ(file({lessons.back()}).known, 1);
  EXPECT_EQ(file({lessons.front()}).learnt, 1);
}

}  // namespace
}  // namespace thresher
