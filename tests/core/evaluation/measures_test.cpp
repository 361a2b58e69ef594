#include "core/evaluation/measures.hpp"

#include <gmock/gmock.h>

#include <random>

namespace thresher {
namespace {

using testing::ElementsAre;

const std::vector<Outcome> kOutcomes{
    {Label::spam, Verdict::spam, 9}, {Label::spam, Verdict::spam, 8},  {Label::spam, Verdict::unsure, 2},
    {Label::spam, Verdict::ham, -1}, {Label::ham, Verdict::unsure, 1}, {Label::ham, Verdict::spam, 7},
    {Label::ham, Verdict::ham, -5},  {Label::ham, Verdict::ham, -6},   {Label::ham, Verdict::ham, -7}};

TEST(Confusion, CountsUnsureMailAsDelivered) {
  const Confusion confusion(kOutcomes);
  EXPECT_EQ(confusion.precision(), 2.0 / 3);
  EXPECT_EQ(confusion.recall(), 2.0 / 4);
  EXPECT_EQ(confusion.specificity(), 4.0 / 5);
  EXPECT_EQ(confusion.negative_predictive_value(), 4.0 / 6);
}

TEST(Confusion, HasNoPrecisionWhenNothingIsMarked) {
  EXPECT_EQ(confusion_at(kOutcomes, {.bad = 1e9}).precision(), std::nullopt);
}

TEST(Confusion, TakesOtherThresholdsAsOdds) {
  const Confusion confusion = confusion_at(kOutcomes, {.bad = 5});
  EXPECT_EQ(confusion.marked(Label::spam), 3);
  EXPECT_EQ(confusion.marked(Label::ham), 1);
}

TEST(Roc, AreaIsTheShareOfPairsInTheWrongOrder) {
  std::mt19937 chance(1);
  std::vector<Outcome> outcomes;
  for (int i = 0; i < 200; ++i) {
    const bool is_spam = i % 4 == 0;
    outcomes.push_back({.label = is_spam ? Label::spam : Label::ham,
                        .score = static_cast<double>(chance() % 10 + (is_spam ? 4 : 0))});
  }
  double wrong = 0;
  for (const Outcome& spam : outcomes) {
    for (const Outcome& ham : outcomes) {
      if (spam.label != Label::spam || ham.label != Label::ham || ham.score < spam.score) continue;
      wrong += ham.score == spam.score ? 0.5 : 1;
    }
  }
  EXPECT_DOUBLE_EQ(area_above(roc_curve(outcomes)).value(), wrong / (50 * 150));
}

TEST(Roc, HasNoAreaWithOneLabel) {
  EXPECT_EQ(area_above(roc_curve(std::span(kOutcomes).first(4))), std::nullopt);
}

TEST(Mistakes, ComeWorstFirst) {
  EXPECT_THAT(worst_mistakes(kOutcomes, Label::ham, 9), ElementsAre(5, 4));
  EXPECT_THAT(worst_mistakes(kOutcomes, Label::spam, 1), ElementsAre(3));
}

}  // namespace
}  // namespace thresher
