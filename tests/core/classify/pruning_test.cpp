#include "core/classify/pruning.hpp"

#include <gtest/gtest.h>

#include "tests/core/classify/made_up_mail.hpp"

namespace thresher {
namespace {

class PruneLessons : public testing::Test, public MadeUpMail {
 protected:
  // Oldest first.
  static std::vector<Lesson> stored(const MemoryModel& model, Label label) {
    std::vector<Lesson> found;
    for (const auto& [key, lesson] : model.lessons) {
      if (lesson.label == label) found.push_back(lesson);
    }
    std::ranges::sort(found, {}, &Lesson::number);
    return found;
  }
};

TEST_F(PruneLessons, DropsMostlyTheEasiestAndKeepsACorrection) {
  MemoryModel model = trained(200, 200);
  const Features corrected = fresh(Label::spam);
  model.teach({{.label = Label::ham, .features = corrected}});
  const auto ham = stored(model, Label::ham);
  const auto chosen = least_needed(model.table, model.summary, ham, 0.6);
  EXPECT_EQ(chosen.size(), 121);
  EXPECT_EQ(std::ranges::count(chosen, ham.size() - 1), 0);

  std::vector<Lesson> leaving;
  leaving.reserve(chosen.size());
  for (const std::size_t index : chosen) leaving.push_back(ham[index]);
  const Pruning pruning = drop_lessons({model.table, model.summary, model.records}, leaving);
  const std::size_t entries = model.table.size();
  model.table.put(pruning.change.entries.records);
  model.summary = pruning.change.summary;
  EXPECT_LT(model.table.size(), entries);
  EXPECT_EQ(model.summary.totals, (Totals{.ham = 80, .spam = 200}));
  EXPECT_EQ(model.judged(corrected).verdict, Verdict::ham);
  EXPECT_EQ(model.judged(fresh(Label::ham)).verdict, Verdict::ham);
}

TEST_F(PruneLessons, TakesTheSameShareOfEachLabelSoThatARebuiltModelStillWorks) {
  MemoryModel model = trained(400, 200);
  std::vector<Lesson> all = stored(model, Label::spam);
  std::ranges::move(stored(model, Label::ham), std::back_inserter(all));
  for (const std::size_t index : least_needed(model.table, model.summary, all, 0.5)) {
    model.lessons.erase({all[index].digest, ""});
  }
  model.rebuild();
  EXPECT_EQ(model.summary.totals, (Totals{.ham = 100, .spam = 200}));
  for (int i = 0; i < 10; ++i) EXPECT_EQ(model.judged(fresh(Label::spam)).verdict, Verdict::spam);
}

TEST_F(PruneLessons, AlwaysLeavesEnoughOfEachLabel) {
  MemoryModel model = trained(60, 60);
  const auto spam = stored(model, Label::spam);
  EXPECT_EQ(least_needed(model.table, model.summary, spam, 1).size(), 60 - kLessonsAlwaysKept);
  const Pruning pruning = drop_lessons({model.table, model.summary, model.records}, spam);
  EXPECT_EQ(pruning.change.summary.totals.spam, kLessonsAlwaysKept);
}

}  // namespace
}  // namespace thresher
