#include "core/classify/pruning.hpp"

#include <gtest/gtest.h>

#include "tests/core/classify/made_up_mail.hpp"

namespace thresher {
namespace {

class PruneLessons : public testing::Test, public MadeUpMail {};

TEST_F(PruneLessons, DropsTheOldestAndTheEasiestButKeepsACorrection) {
  MemoryModel model = trained(200, 200);
  const Features corrected = fresh(Label::spam);
  model.teach({{.label = Label::ham, .features = corrected}});
  const Pruning pruning = prune_lessons(model.table, model.summary, model.lessons(Label::ham), 1, 120);
  EXPECT_EQ(std::ranges::count(pruning.dropped, true), 121);
  EXPECT_TRUE(pruning.dropped.front());
  EXPECT_FALSE(pruning.dropped.back());

  const std::size_t entries = model.table.size();
  model.table.put(pruning.change.changes.entries);
  model.summary = pruning.change.summary;
  EXPECT_LT(model.table.size(), entries);
  EXPECT_EQ(model.summary.totals, (Totals{.ham = 80, .spam = 200}));
  EXPECT_EQ(model.judged(corrected).verdict, Verdict::ham);
  EXPECT_EQ(model.judged(fresh(Label::ham)).verdict, Verdict::ham);
}

TEST_F(PruneLessons, AlwaysLeavesEnoughOfEachLabel) {
  MemoryModel model = trained(60, 60);
  const Pruning pruning = prune_lessons(model.table, model.summary, model.lessons(Label::spam), 100, 100);
  EXPECT_EQ(pruning.change.summary.totals.spam, kLessonsAlwaysKept);
}

}  // namespace
}  // namespace thresher
