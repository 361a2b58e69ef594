#include <gtest/gtest.h>

#include "tests/core/classify/made_up_mail.hpp"

namespace thresher {
namespace {

class Reliability : public testing::Test, public MadeUpMail {
 protected:
  // Mail that is written as one label, and called the other.
  std::vector<Lesson> wrong(Label written_as, int count, const std::string& user) {
    auto made = lessons(written_as, count, user);
    for (Lesson& lesson : made) lesson.label = written_as == Label::spam ? Label::ham : Label::spam;
    return made;
  }
  static std::vector<Lesson> kept(std::vector<Lesson> ham) {
    for (Lesson& lesson : ham) lesson.manner = Manner::kept;
    return ham;
  }
  const TrackRecord& record(const std::string& user, Act act) const { return model.records.at({user, act}); }
  void expect_bystander_unharmed() {
    for (int i = 0; i < 20; ++i) {
      EXPECT_EQ(model.judged(fresh(Label::spam), {"bystander"}).verdict, Verdict::spam);
      EXPECT_EQ(model.judged(fresh(Label::ham), {"bystander"}).verdict, Verdict::ham);
    }
  }

  MemoryModel model = trained(300, 300);
};

TEST_F(Reliability, AUserWhoJunksGoodMailHarmsNobodyElse) {
  model.teach(wrong(Label::ham, 200, "pat"));
  EXPECT_EQ(record("pat", Act::junked).set_aside, 200);
  EXPECT_GT(record("pat", Act::junked).error_rate(), 0.8);
  expect_bystander_unharmed();
}

TEST_F(Reliability, AnInboxDraggedIntoJunkCannotOutvoteEverybodyElse) {
  model.teach(wrong(Label::ham, 900, "pat"));
  EXPECT_EQ(record("pat", Act::junked).set_aside, 900);
  expect_bystander_unharmed();
}

TEST_F(Reliability, AUserWhoCallsSpamGoodHarmsNobodyElseAtOnceOrAfterARebuild) {
  model.teach(wrong(Label::spam, 25, "pat"));
  ASSERT_NE(model.summary.changes, Totals{});
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(record("pat", Act::rescued).set_aside, 25);
    expect_bystander_unharmed();
    model.rebuild();
  }
}

TEST_F(Reliability, ALongGoodRecordDoesNotVouchForABulkMove) {
  model.teach(lessons(Label::spam, 400, "pat"));
  model.teach(wrong(Label::ham, 30, "pat"));
  model.rebuild();
  ASSERT_LT(record("pat", Act::junked).error_rate(), kTuning.reliability.trusted_error_rate);
  EXPECT_EQ(record("pat", Act::junked).set_aside, 30);
}

TEST_F(Reliability, SpamThatIsKeptIsSetAsideWhileTheSameUsersGoodMailCounts) {
  model.teach(kept(lessons(Label::ham, 100, "pat")));
  for (int i = 0; i < 20; ++i) model.teach(kept(wrong(Label::spam, 1, "pat")));
  EXPECT_EQ(record("pat", Act::kept).lessons, 120);
  EXPECT_EQ(record("pat", Act::kept).set_aside, 20);
  expect_bystander_unharmed();
}

TEST_F(Reliability, EachActOfAUserHasARecordOfItsOwn) {
  model.teach(kept(wrong(Label::spam, 50, "pat")));
  model.teach(wrong(Label::ham, 1, "pat"));
  EXPECT_EQ(record("pat", Act::junked).set_aside, 0);
  EXPECT_EQ(record("pat", Act::kept).set_aside, 50);
}

TEST_F(Reliability, AFewUsersStopAWaveThatLooksLikeGoodMail) {
  const std::string wave = text("ham");
  const auto copy = [&] { return features(wave, "offers@wave.example"); };
  model.teach({{.user = "ann", .label = Label::spam, .features = copy()}});
  EXPECT_EQ(model.judged(copy(), {"ann"}).verdict, Verdict::spam);
  EXPECT_EQ(model.judged(copy(), {"dee"}).verdict, Verdict::ham);
  for (const char* user : {"bob", "cy"})
    model.teach({{.user = user, .label = Label::spam, .features = copy()}});
  EXPECT_EQ(model.judged(copy(), {"dee"}).verdict, Verdict::spam);
  model.rebuild();
  EXPECT_EQ(model.judged(copy(), {"dee"}).verdict, Verdict::spam);
  expect_bystander_unharmed();
}

TEST_F(Reliability, AFirstImportIsCheckedAgainstItself) {
  auto import = wrong(Label::ham, 15, "pat");
  std::ranges::move(kept(lessons(Label::ham, 150, "ann")), std::back_inserter(import));
  std::ranges::move(lessons(Label::spam, 100, "ann"), std::back_inserter(import));
  model = MemoryModel();
  model.teach(import);
  EXPECT_EQ(record("pat", Act::junked).set_aside, 15);
  EXPECT_EQ(record("ann", Act::junked).set_aside, 0);
}

TEST_F(Reliability, SpamThatCameBeforeAnyHamIsCheckedLater) {
  model = MemoryModel();
  model.teach(wrong(Label::ham, 15, "pat"));
  model.teach(lessons(Label::spam, 100, "ann"));
  EXPECT_EQ(record("pat", Act::junked).set_aside, 0);
  model.teach(kept(lessons(Label::ham, 150, "ann")));
  EXPECT_EQ(record("pat", Act::junked).set_aside, 15);
  expect_bystander_unharmed();
}

TEST_F(Reliability, JunkThatTricklesInAfterMuchKeptMailStartsTheMarking) {
  model = MemoryModel();
  model.teach(kept(lessons(Label::ham, 500, "ann")));
  for (int i = 0; i < 30; ++i) model.teach(lessons(Label::spam, 1, "ann"));
  expect_bystander_unharmed();
}

TEST_F(Reliability, SingleSlipsOfTheAdminAndOfReliableUsersTurnOnlyTheirOwnMessages) {
  for (int i = 0; i < 5; ++i) {
    const auto slip = wrong(Label::spam, 1, "");
    model.teach(slip);
    EXPECT_EQ(model.judged(slip[0].features).verdict, Verdict::ham);
    model.teach(wrong(Label::spam, 1, "user" + std::to_string(i)));
  }
  expect_bystander_unharmed();
  model.rebuild();
  expect_bystander_unharmed();
}

TEST_F(Reliability, TheAdminIsAlwaysBelieved) {
  model.teach(wrong(Label::ham, 50, ""));
  EXPECT_EQ(record("", Act::junked).set_aside, 0);
}

}  // namespace
}  // namespace thresher
