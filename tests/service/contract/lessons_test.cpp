#include "tests/service/contract/lessons.hpp"

#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "core/classify/judge.hpp"
#include "service/learning/retrain.hpp"
#include "service/upkeep/check.hpp"
#include "storage/tables/model_heads.hpp"
#include "tests/service/contract/database.hpp"
#include "tests/support/failure.hpp"

namespace thresher {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class Lessons : public OnEachDatabase {
 protected:
  Lesson lesson(int number, Label label, const std::string& user = {}) {
    return sample_lesson(key, number, Label::spam, label, user);
  }
  std::vector<Lesson> tiny_lessons(std::uint32_t count, Label label) {
    std::vector<Lesson> lessons;
    for (std::uint32_t number = 0; number < count; ++number) {
      lessons.push_back(
          lesson_from(read_message("Subject: n" + std::to_string(number), key, {}), key, label, "", Time()));
    }
    return lessons;
  }
  std::vector<std::string> faults() {
    auto transaction = store.read();
    return check_counts(transaction);
  }
  void forget_everything() {
    std::vector<LessonKey> all;
    {
      auto transaction = store.read();
      all = lessons_of_user(transaction, "", Time());
    }
    forget_lessons(store, key, all);
  }

  HashKey key = hash_key(store);
};
RUN_ON_EACH_DATABASE(Lessons);

TEST_P(Lessons, LearningAMessageTwiceChangesNothing) {
  EXPECT_EQ(teach(store, {lesson(1, Label::spam), lesson(1, Label::spam)}).learnt, 1);
  const Model before = stored_model(store);
  EXPECT_EQ(teach(store, {lesson(1, Label::spam)}).known, 1);
  EXPECT_EQ(stored_model(store).version, before.version);
  EXPECT_EQ(before.summary.totals, (Totals{.ham = 0, .spam = 1}));
}

TEST_P(Lessons, RelabellingMovesTheCountsInsteadOfAddingToThem) {
  teach(store, {lesson(1, Label::spam)});
  EXPECT_EQ(teach(store, {lesson(1, Label::ham)}).relabelled, 1);
  const Model model = stored_model(store);
  EXPECT_EQ(model.summary.totals, (Totals{.ham = 1, .spam = 0}));
  ASSERT_GT(model.table.size(), 0);
  for (const Entry& entry : entries_of(model)) EXPECT_EQ(entry.spam, 0);
}

TEST_P(Lessons, EachUserHasALabelOfTheirOwn) {
  teach(store, {lesson(1, Label::spam, "pat"), lesson(1, Label::ham, "sam")});
  EXPECT_EQ(teach(store, {}, {{lesson(1, Label::ham).digest, "pat"}}).forgotten, 1);
  EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = 1, .spam = 0}));
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_P(Lessons, ATransactionThatIsNotCommittedLeavesNothing) {
  {
    auto transaction = store.write();
    apply_lessons(transaction, key, {lesson(1, Label::spam)});
  }
  EXPECT_EQ(stored_model(store).table.size(), 0);
  EXPECT_EQ(teach(store, {lesson(1, Label::spam)}).learnt, 1);
}

TEST_P(Lessons, HashesMadeWithAnotherKeyAreRefused) {
  auto transaction = store.write();
  EXPECT_THAT(failure_of([&] { apply_lessons(transaction, HashKey{1}, {lesson(1, Label::spam)}); }),
              HasSubstr("replaced"));
}

TEST_P(Lessons, AnySequenceOfChangesGivesTheCountsOfItsFinalLabels) {
  for (const unsigned seed : {1, 2, 3}) {
    std::mt19937 random(seed);
    std::map<int, Label> labels;
    for (int step = 0; step < 25; ++step) {
      std::vector<Lesson> wanted;
      const int gone = static_cast<int>(random() % 20);
      labels.erase(gone);
      for (auto count = random() % 5; count > 0; --count) {
        const int number = static_cast<int>(random() % 20);
        wanted.push_back(lesson(number, labels[number] = static_cast<Label>(random() % 2)));
      }
      teach(store, wanted, {{lesson(gone, Label::ham).digest, ""}});
    }
    const Model changed = stored_model(store);
    forget_everything();
    ASSERT_EQ(stored_model(store).table.size(), 0) << "seed " << seed;

    for (const auto& [number, label] : labels) teach(store, {lesson(number, label)});
    EXPECT_EQ(counts_of(stored_model(store)), counts_of(changed)) << "seed " << seed;
    EXPECT_EQ(stored_model(store).summary.totals, changed.summary.totals) << "seed " << seed;
    forget_everything();
  }
}

TEST_P(Lessons, OneTransactionLearnsAndRelabelsMoreThanOnePart) {
  constexpr std::uint32_t kMany = kMostLessonsRebuiltAtOnce + 20;
  for (const Label label : {Label::spam, Label::ham}) {
    const LessonCounts counts = teach(store, tiny_lessons(kMany, label));
    EXPECT_EQ(label == Label::spam ? counts.learnt : counts.relabelled, kMany);
    EXPECT_THAT(faults(), IsEmpty());
  }
  EXPECT_EQ(stored_model(store).summary.totals, (Totals{.ham = kMany}));
}

TEST_P(Lessons, WritersAtOnceLearnEachLessonOnce) {
  std::atomic<std::size_t> learnt = 0;
  {
    std::vector<std::jthread> writers(3);
    for (auto& writer : writers) {
      writer = std::jthread([&] {
        Store own(location, Access::existing);
        for (int number = 0; number < 15; ++number)
          learnt += teach(own, {lesson(number, Label::spam)}).learnt;
      });
    }
  }
  EXPECT_EQ(learnt, 15);
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_P(Lessons, ASmallModelIsRebuiltOnceATenthOfALabelHasChanged) {
  teach_samples(store, 40);
  teach_samples(store, 2, 40);
  EXPECT_EQ(stored_model(store).summary.changes, (Totals{.ham = 2, .spam = 2}));
  teach_samples(store, 3, 42);
  const Model rebuilt = stored_model(store);
  EXPECT_EQ(rebuilt.summary.changes, Totals{});
  retrain(location);
  EXPECT_EQ(entries_of(stored_model(store)), entries_of(rebuilt));
}

TEST_P(Lessons, ALargeImportWaitsForOneRebuildWhileACorrectionDoesNot) {
  constexpr std::uint32_t kMany = kMostLessonsRebuiltAtOnce + 1;
  {
    auto transaction = store.write();
    import_lessons(transaction, key, tiny_lessons(kMany, Label::ham));
    transaction.commit();
  }
  teach(store, {lesson(1, Label::spam, "pat")});
  EXPECT_EQ(stored_model(store).summary.counted, (Totals{.spam = 1}));
  EXPECT_EQ(stored_model(store).summary.waiting, kMany);
  EXPECT_THAT(faults(), IsEmpty());
  learn_waiting_lessons(store);
  EXPECT_EQ(stored_model(store).summary.waiting, 0);
  EXPECT_GT(stored_model(store).summary.counted.ham, 0);
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_P(Lessons, AfterForgetAndRetrainNoTraceIsLeft) {
  teach_samples(store, 40);
  retrain(location);
  const Model before = stored_model(store);
  teach(store, {lesson(99, Label::ham), lesson(98, Label::spam, "pat")});
  teach(store, {}, {{lesson(99, Label::ham).digest, ""}, {lesson(98, Label::ham).digest, "pat"}});
  retrain(location);
  const Model after = stored_model(store);
  EXPECT_EQ(entries_of(after), entries_of(before));
  EXPECT_EQ(after.summary, before.summary);
}

TEST_P(Lessons, RetrainCarriesOverWhatChangesMeanwhile) {
  teach_samples(store, 10);
  const Totals totals = retrain(location, [&](std::size_t, std::size_t) {
    teach(store, {lesson(0, Label::ham), lesson(50, Label::ham, "pat")},
          {{lesson(1, Label::spam).digest, ""}});
  });
  EXPECT_EQ(totals, (Totals{.ham = 12, .spam = 8}));
  EXPECT_THAT(faults(), IsEmpty());
}

TEST_P(Lessons, RetrainKeepsAUsersLatestWordOnASender) {
  teach_samples(store, 40);
  for (int number = 100; number < 112; ++number) {
    teach(store, {sample_lesson(key, number, Label::ham, number < 109 ? Label::spam : Label::ham, "pat")});
  }
  retrain(location);
  const Model model = stored_model(store);
  const std::array<std::string, 1> pat{"pat"};
  const auto next = sample_lesson(key, 200, Label::ham, Label::ham).features;
  EXPECT_EQ(judge(InMemory(model), next, pat, {}).verdict, Verdict::ham);
}

TEST_P(Lessons, OnlyOneRetrainRunsAtATime) {
  teach_samples(store, 2);
  std::string second;
  retrain(location, [&](std::size_t, std::size_t) { second = failure_of([&] { retrain(location); }); });
  EXPECT_THAT(second, HasSubstr("another retrain"));
  EXPECT_EQ(retrain(location).spam, 2);
}

TEST_P(Lessons, CheckFindsCountsWithoutALessonAndRetrainMendsThem) {
  teach_samples(store, 3);
  auto transaction = store.write();
  transaction.run("DELETE FROM lessons WHERE number = (SELECT MIN(number) FROM lessons)");
  transaction.commit();
  EXPECT_THAT(faults(), testing::Contains(HasSubstr("feature counts differ")));
  retrain(location);
  EXPECT_THAT(faults(), IsEmpty());
}

}  // namespace
}  // namespace thresher
