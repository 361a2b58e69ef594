#include "core/classify/bayes.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>

#include "core/classify/verdict.hpp"

namespace thresher {
namespace {

// Good: "We should watch more", "Do more good to others", "Watch one more time".
// Bad: "Poker, blackjack, and casino", "Make more money at the online casino".
using GoodAndBad = std::array<std::uint32_t, 2>;
constexpr GoodAndBad kMessages{3, 2};
constexpr GoodAndBad kCasino{0, 2};
constexpr GoodAndBad kMoney{0, 1};
constexpr GoodAndBad kMore{3, 1};
constexpr GoodAndBad kWatch{2, 0};

void expect_weighted(GoodAndBad holding, double good, double bad) {
  const double anywhere = holding[0] + holding[1];
  EXPECT_DOUBLE_EQ(weighted_probability(feature_probability(holding[0], kMessages[0]), anywhere), good);
  EXPECT_DOUBLE_EQ(weighted_probability(feature_probability(holding[1], kMessages[1]), anywhere), bad);
}

TEST(Bayes, DrawsRareFeaturesTowardsTheAssumedProbability) {
  expect_weighted(kCasino, 1.0 / 6, 5.0 / 6);
  expect_weighted(kMoney, 0.25, 0.5);
  expect_weighted(kMore, 0.9, 0.5);
  expect_weighted(kWatch, 11.0 / 18, 1.0 / 6);
}

TEST(Bayes, MultipliesThePriorByEachFeature) {
  NaiveBayes bayes(kMessages);
  bayes.add_feature(kMore);
  bayes.add_feature(kMoney);
  EXPECT_NEAR(std::exp(bayes.log_scores()[0]), 0.135, 1e-12);
  EXPECT_NEAR(std::exp(bayes.log_scores()[1]), 0.10, 1e-12);
}

TEST(Bayes, ThresholdsLeaveRoomForUnsure) {
  const Thresholds thresholds{.bad = 3, .good = 1};
  EXPECT_EQ(decide(std::log(0.15 / 0.135), thresholds), Verdict::unsure);
  EXPECT_EQ(decide(std::log(0.10 / 0.135), thresholds), Verdict::ham);
  EXPECT_EQ(decide(std::log(0.41 / 0.135), thresholds), Verdict::spam);
}

TEST(Bayes, OddsRatiosMultiplyWithoutSmoothing) {
  const auto ratio_for_ham = [](std::initializer_list<GoodAndBad> features) {
    NaiveBayes bayes(GoodAndBad{200, 250});
    for (const GoodAndBad& holding : features) bayes.add_feature(holding, {.weight = 0});
    return std::exp(bayes.log_scores()[0] - bayes.log_scores()[1]) / (200.0 / 250);
  };
  const GoodAndBad emily{25, 2};
  const GoodAndBad credit{2, 12};
  EXPECT_NEAR(ratio_for_ham({emily}), 15.625, 1e-9);
  EXPECT_NEAR(ratio_for_ham({credit}), 0.2083, 1e-4);
  EXPECT_NEAR(ratio_for_ham({emily, credit}), 3.255, 1e-3);
}

TEST(Bayes, RanksAnyNumberOfCategoriesAndNeverPicksAnEmptyOne) {
  using Counts = std::array<std::uint32_t, 4>;
  NaiveBayes bayes(Counts{10, 10, 10, 0});
  bayes.add_feature(Counts{1, 9, 4, 0});
  const auto scores = bayes.log_scores();
  EXPECT_GT(scores[1], scores[2]);
  EXPECT_GT(scores[2], scores[0]);
  EXPECT_EQ(scores[3], -INFINITY);
}

}  // namespace
}  // namespace thresher
