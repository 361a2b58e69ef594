// The known answers of naive Bayes, through the learner and the scorer that judge real mail.

#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/memory_model.hpp"

namespace thresher {
namespace {

// Switches off all that the product adds to the textbook.
Tuning textbook(float smoothing_weight, double odds_of_spam) {
  Tuning tuning{.fewest_lessons = 1, .ids_of_a_copy = 0};
  tuning.bayes = {.smoothing_weight = smoothing_weight,
                  .assumed = 0.5,
                  .assumed_from_counts = 0,
                  .commonness_discount = 0,
                  .group_weights = {1, 1, 1, 1, 1, 1},
                  .range = 0};
  constexpr double kImmovable = 1e12;
  tuning.calibration = {.prior_slope = 1,
                        .prior_offset = 0,
                        .slope_firmness = kImmovable,
                        .offset_firmness = kImmovable,
                        .bayes_alone = 1,
                        .prior = std::log(odds_of_spam),
                        .allowance_for_drift = 1,
                        .ham_for_half_score = 0};
  return tuning;
}

enum KnownWord : FeatureId { other = 1, casino, money, more, watch, emily, credit };

Judgement judged_by_bayes(const MemoryModel& model, std::vector<FeatureId> words,
                          Thresholds thresholds = {}) {
  return model.judged({.ids = std::move(words)}, {},
                      {.classifier = Classifier::bayes, .thresholds = thresholds});
}

double odds_of(const MemoryModel& model, std::vector<FeatureId> words) {
  return std::exp(judged_by_bayes(model, std::move(words)).score);
}

MemoryModel five_sentences(const Tuning& tuning) {
  MemoryModel model(tuning);
  model.teach({{.label = Label::ham, .features = {{other, watch, more}}},  // We should watch more
               {.label = Label::ham, .features = {{more, other}}},         // Do more good to others
               {.label = Label::ham, .features = {{watch, other, more}}},  // Watch one more time
               {.label = Label::spam, .features = {{other, casino}}},      // Poker, blackjack, and casino
               // Make more money at the online casino
               {.label = Label::spam, .features = {{more, money, other, casino}}}});
  return model;
}

TEST(Bayes, DrawsRareFeaturesTowardsTheAssumedProbability) {
  const MemoryModel model = five_sentences(textbook(1, 1));
  EXPECT_NEAR(odds_of(model, {casino}), (5.0 / 6) / (1.0 / 6), 1e-3);
  EXPECT_NEAR(odds_of(model, {money}), 0.5 / 0.25, 1e-3);
  EXPECT_NEAR(odds_of(model, {more}), 0.5 / 0.9, 1e-3);
  EXPECT_NEAR(odds_of(model, {watch}), (1.0 / 6) / (11.0 / 18), 1e-3);
}

TEST(Bayes, MultipliesThePriorByEachFeature) {
  EXPECT_NEAR(odds_of(five_sentences(textbook(1, 2.0 / 3)), {more, money}), 0.10 / 0.135, 1e-3);
}

TEST(Bayes, ThresholdsLeaveRoomForUnsure) {
  // The prior scales the 0.10 of "more money" for spam, against its 0.135 for good mail.
  const auto verdict_at = [](double for_spam) {
    const MemoryModel model = five_sentences(textbook(1, 2.0 / 3 * for_spam / 0.10));
    return judged_by_bayes(model, {more, money}, {.bad = 3, .good = 1}).verdict;
  };
  EXPECT_EQ(verdict_at(0.15), Verdict::unsure);
  EXPECT_EQ(verdict_at(0.10), Verdict::ham);
  EXPECT_EQ(verdict_at(0.41), Verdict::spam);
}

TEST(Bayes, OddsRatiosMultiplyWithoutSmoothing) {
  std::vector<Lesson> lessons;
  const auto add = [&](Label label, int messages, int with_emily, int with_credit) {
    for (int i = 0; i < messages; ++i) {
      std::vector<FeatureId>& words = lessons.emplace_back(Lesson{.label = label}).features.ids = {other};
      if (i < with_emily) words.push_back(emily);
      if (i < with_credit) words.push_back(credit);
    }
  };
  add(Label::spam, 250, 2, 12);
  add(Label::ham, 200, 25, 2);
  MemoryModel model(textbook(0, 1));
  model.teach(lessons);
  EXPECT_NEAR(1 / odds_of(model, {emily}), 15.625, 1e-2);
  EXPECT_NEAR(1 / odds_of(model, {credit}), 0.2083, 1e-4);
  EXPECT_NEAR(1 / odds_of(model, {emily, credit}), 3.255, 1e-3);
}

// The same counts under the product's own constants, worked out here step by step.
TEST(Bayes, TheProductWeighsEachVoteByItsRarityAndTakesTheBalance) {
  const Tuning::Bayes& tuning = kTuning.bayes;
  const auto vote = [&](double hams, double spams) {
    const double in_ham = hams / 3;
    const double in_spam = spams / 2;
    const double belief = tuning.smoothing_weight * (in_ham + in_spam) / 2;
    const double holding = hams + spams;
    const double rarity = 1 - std::log(holding + 1) / std::log(5 + 2);
    return rarity * std::log((belief + holding * in_spam) / (belief + holding * in_ham));
  };
  const double sum = vote(3, 1) + vote(0, 1);
  const double turnout = std::abs(vote(3, 1)) + std::abs(vote(0, 1));
  const double say = tuning.group_weights.back();

  const MemoryModel model = five_sentences({.ids_of_a_copy = 0});
  const Features message{{more, money}};
  EXPECT_NEAR(weigh(message, model.table.lookup(message.ids), model.summary.counted).bayes,
              tuning.range * say * sum / (tuning.abstentions + say * turnout), 1e-4);
}

}  // namespace
}  // namespace thresher
