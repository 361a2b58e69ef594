#include "core/classify/learner.hpp"

#include <gtest/gtest.h>

#include <map>

#include "core/classify/perceptron.hpp"
#include "core/error.hpp"
#include "tests/core/classify/made_up_mail.hpp"

namespace thresher {
namespace {

class Learner : public testing::Test, public MadeUpMail {
 protected:
  void expect_both_recognised(const MemoryModel& model, const JudgeOptions& options = {}) {
    for (int i = 0; i < 10; ++i) {
      EXPECT_EQ(model.judged(fresh(Label::spam), {}, options).verdict, Verdict::spam);
      EXPECT_EQ(model.judged(fresh(Label::ham), {}, options).verdict, Verdict::ham);
    }
  }
};

// (junk, not junk) weights: cash (3, 1), Alice (2, 2), hippogriff (0, 3).
TEST(Perceptron, SumsTheWeightsAndStepsTowardsTheLabel) {
  Perceptrons perceptrons(std::vector<Entry>{{.weight = 3 - 1}, {.weight = 2 - 2}, {.weight = 0 - 3}});
  const std::array<std::uint32_t, 3> slots{0, 1, 2};
  TrainingExample junk{.label = Label::spam,
                       .slots = slots,
                       .evidence = {.inputs = {1, 1, 1}, .squared_inputs = 3},
                       .fold = 1};
  // A step of 0.01 on each of a feature's two weights moves their difference by twice that.
  const Tuning tuning{.perceptron = {.largest_step = 2 * 0.01}};
  EXPECT_EQ(perceptrons.raw_scores(junk)[kKeptPerceptron], 5 - 6);
  perceptrons.train(junk, tuning);
  EXPECT_NEAR(perceptrons.kept_weight(0), 3.01 - 0.99, 1e-6);
  EXPECT_NEAR(perceptrons.kept_weight(1), 2.01 - 1.99, 1e-6);
  EXPECT_NEAR(perceptrons.kept_weight(2), 0.01 - 2.99, 1e-6);
  EXPECT_EQ(perceptrons.raw_scores(junk)[junk.fold], 5 - 6);

  junk.evidence.bayes = 4;
  perceptrons.train(junk, tuning);
  EXPECT_NEAR(perceptrons.kept_weight(0), 3.01 - 0.99, 1e-6);
}

TEST_F(Learner, IsUnsureUntilItHasEnoughOfBothLabels) {
  MemoryModel model;
  EXPECT_EQ(missing_training(model.summary), "needs 10 more spam and 10 more ham");
  EXPECT_EQ(model.judged(fresh(Label::spam)).score, 0);
  model = trained(100, 9);
  EXPECT_EQ(missing_training(model.summary), "needs 1 more ham");
  EXPECT_TRUE(model.judged(fresh(Label::spam)).still_learning);
  const Features spam = fresh(Label::spam);
  model.teach({{.label = Label::spam, .features = spam}});
  EXPECT_EQ(model.judged(spam).verdict, Verdict::unsure);
  model.teach(lessons(Label::ham, 1));
  EXPECT_EQ(missing_training(model.summary), "");
  EXPECT_FALSE(model.judged(spam).still_learning);
  model.teach(lessons(Label::ham, 10));
  EXPECT_EQ(model.judged(spam).verdict, Verdict::spam);
}

TEST_F(Learner, LearnsWhateverTheOrderAndTheProportions) {
  expect_both_recognised(trained(300, 30));
  expect_both_recognised(trained(30, 300));
  MemoryModel one_by_one;
  for (const Label label : {Label::ham, Label::spam}) {
    for (int i = 0; i < 60; ++i) one_by_one.teach(lessons(label, 1));
  }
  expect_both_recognised(one_by_one);
}

TEST_F(Learner, BayesAloneIgnoresTheWeights) {
  const JudgeOptions bayes{.classifier = Classifier::bayes};
  MemoryModel model = trained();
  expect_both_recognised(model, bayes);
  const Features message = fresh(Label::spam);
  const double score = model.judged(message, {}, bayes).score;
  auto entries = model.table.lookup(message.ids);
  for (Entry& entry : entries) entry.weight = -1;
  std::ranges::sort(entries, {}, &Entry::id);
  model.table.put(entries);
  EXPECT_EQ(model.judged(message, {}, bayes).score, score);
  EXPECT_EQ(model.judged(message).verdict, Verdict::ham);
}

TEST_F(Learner, OneCorrectionTurnsNearCopiesAndNothingElse) {
  for (const auto& [topic, label, verdict] :
       {std::tuple{"ham", Label::spam, Verdict::spam}, std::tuple{"spam", Label::ham, Verdict::ham}}) {
    MemoryModel model = trained();
    const std::string body = text(topic);
    const Features near_copy = features("Hello Bob " + body + text(topic, 3));
    ASSERT_NE(model.judged(near_copy).verdict, verdict);
    model.teach({{.label = label, .features = features(body)}});
    EXPECT_EQ(model.judged(near_copy).verdict, verdict);
    EXPECT_NE(model.judged(features(text(topic))).verdict, verdict);
  }
}

TEST_F(Learner, ForgettingAMistakeUndoesItsVerdict) {
  MemoryModel model = trained();
  const Features good = fresh(Label::ham);
  model.teach({{.label = Label::spam, .features = good}});
  model.forget([&](const Lesson& lesson) { return lesson.features == good; });
  EXPECT_EQ(model.judged(good).verdict, Verdict::ham);
}

TEST_F(Learner, PaddingDoesNotGetSpamThrough) {
  const MemoryModel model = trained(150, 150);
  const std::string pitch = text("spam", 150);
  const std::string padding = text("ham", 500);
  EXPECT_EQ(model.judged(features(pitch + padding)).verdict, Verdict::spam);
  EXPECT_EQ(model.judged(features(padding)).verdict, Verdict::ham);
}

TEST_F(Learner, CountsAreAlwaysTheSumOfTheLessons) {
  std::mt19937 random(3);
  const std::array<std::string, 3> users{"", "ann", "bob"};
  MemoryModel model;
  for (int step = 0; step < 60; ++step) {
    auto batch = lessons(Label(random() % 2), 1 + random() % 8, users[random() % users.size()]);
    batch.front().label = Label(random() % 2);
    batch.front().manner = step % 2 == 0 ? Manner::in_bulk : Manner::singly;
    model.teach(batch);
    model.forget([&](const Lesson& lesson) { return (lesson.features.sender + step) % 97 == 0; });
  }
  ASSERT_GT(model.summary.totals.both() - model.summary.counted.both(), 0U);

  std::map<FeatureId, Totals> expected;
  Totals stored;
  TrackRecords records;
  for (const auto& [key, lesson] : model.lessons) {
    ++stored.of(lesson.label);
    records[user_act_of(lesson)].add(lesson.appraisal);
    if (lesson.appraisal.standing != Standing::shared) continue;
    for (const FeatureId id : lesson.features.ids) ++expected[id].of(lesson.label);
  }
  EXPECT_EQ(model.summary.totals, stored);
  EXPECT_EQ(model.records, records);
  EXPECT_EQ(model.table.size(), expected.size());
  for (const auto& [id, counts] : expected) {
    const Entry entry = model.table.lookup({&id, 1}).front();
    ASSERT_EQ((Totals{.ham = entry.ham, .spam = entry.spam}), counts);
  }
  model.forget([](const Lesson&) { return true; });
  EXPECT_EQ(model.table.size(), 0U);
  EXPECT_EQ(model.summary.counted, Totals{});
}

TEST_F(Learner, ARebuildDependsOnlyOnWhichLessonsThereAre) {
  std::vector<Lesson> all;
  for (const char* user : {"", "ann", "bob"}) {
    for (const Label label : {Label::spam, Label::ham}) {
      std::ranges::move(lessons(label, 30, user), std::back_inserter(all));
    }
  }
  all[70].label = Label::ham;
  for (std::size_t i = 0; i < all.size(); ++i) all[i].digest = MemoryModel::digest_for(i);
  mark_bulk_decisions(all);
  MemoryModel at_once;
  at_once.teach(all);
  std::ranges::shuffle(all, std::mt19937(2));
  MemoryModel one_by_one;
  for (const Lesson& lesson : all) one_by_one.teach({lesson});
  one_by_one.rebuild();
  EXPECT_EQ(one_by_one.records, at_once.records);
  for (const Label label : {Label::spam, Label::ham}) {
    const Features message = fresh(label);
    EXPECT_NEAR(one_by_one.judged(message).score, at_once.judged(message).score, 1e-3);
  }
}

TEST_F(Learner, CopiesOfOneTextAreCountedOnce) {
  MemoryModel model = trained();
  const std::string wave = text("ham");
  std::vector<Lesson> copies(48);
  for (Lesson& copy : copies) copy = {.label = Label::spam, .features = features(wave)};
  model.teach(copies);
  EXPECT_EQ(model.summary.counted.spam, 61U);
  EXPECT_EQ(model.judged(features(wave)).verdict, Verdict::spam);
  expect_both_recognised(model);
}

// For two normal distributions around -1 and 1, the true log-odds are 2 * raw / variance.
TEST(Calibration, ApproachesTheTrueOddsAsScoresComeIn) {
  std::mt19937 random(5);
  std::normal_distribution<double> noise(0, 0.8);
  const double true_slope = 2 / (0.8 * 0.8);
  const auto slope_after = [&](int lessons) {
    Calibration calibration;
    for (const Label label : {Label::spam, Label::ham}) {
      for (int i = 0; i < lessons; ++i)
        calibration.record(sign_of(label) + noise(random), label == Label::spam);
    }
    calibration.fit();
    if (lessons > 100) {
      EXPECT_NEAR(calibration.score(0), 0, 0.3);
    }
    return double{calibration.slope};
  };
  EXPECT_NEAR(slope_after(5), kTuning.calibration.prior_slope, 0.5);
  EXPECT_NEAR(slope_after(5000), true_slope, 0.2 * true_slope);
}

TEST(Calibration, NeverTurnsTheOrderOfScoresAround) {
  Calibration calibration;
  for (int i = 0; i < 1000; ++i) {
    calibration.record(-50, 1);
    calibration.record(50, 0);
    calibration.fit();
  }
  EXPECT_GT(calibration.score(1), calibration.score(0));
  EXPECT_EQ(decide(calibration.score(4), {}), Verdict::unsure);
}

}  // namespace
}  // namespace thresher
