#include "core/classify/bayes.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdint>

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

// For good and for bad: P(c) times each Pw(f|c).
std::array<double, 2> scores_of(GoodAndBad messages, std::initializer_list<GoodAndBad> features,
                                Smoothing smoothing = {}) {
  std::array<double, 2> scores{};
  for (std::size_t c = 0; c < scores.size(); ++c) {
    scores[c] = feature_probability(messages[c], messages[0] + messages[1]);
    for (const GoodAndBad& holding : features) {
      scores[c] *= weighted_probability(feature_probability(holding[c], messages[c]), holding[0] + holding[1],
                                        smoothing);
    }
  }
  return scores;
}

TEST(Bayes, DrawsRareFeaturesTowardsTheAssumedProbability) {
  expect_weighted(kCasino, 1.0 / 6, 5.0 / 6);
  expect_weighted(kMoney, 0.25, 0.5);
  expect_weighted(kMore, 0.9, 0.5);
  expect_weighted(kWatch, 11.0 / 18, 1.0 / 6);
}

TEST(Bayes, MultipliesThePriorByEachFeature) {
  const auto [good, bad] = scores_of(kMessages, {kMore, kMoney});
  EXPECT_NEAR(good, 0.135, 1e-12);
  EXPECT_NEAR(bad, 0.10, 1e-12);
}

TEST(Bayes, ThresholdsLeaveRoomForUnsure) {
  const Thresholds thresholds{.bad = 3, .good = 1};
  EXPECT_EQ(decide(std::log(0.15 / 0.135), thresholds), Verdict::unsure);
  EXPECT_EQ(decide(std::log(0.10 / 0.135), thresholds), Verdict::ham);
  EXPECT_EQ(decide(std::log(0.41 / 0.135), thresholds), Verdict::spam);
}

TEST(Bayes, OddsRatiosMultiplyWithoutSmoothing) {
  const auto ratio_for_ham = [](std::initializer_list<GoodAndBad> features) {
    const auto [good, bad] = scores_of({200, 250}, features, {.weight = 0});
    return good / bad / (200.0 / 250);
  };
  const GoodAndBad emily{25, 2};
  const GoodAndBad credit{2, 12};
  EXPECT_NEAR(ratio_for_ham({emily}), 15.625, 1e-9);
  EXPECT_NEAR(ratio_for_ham({credit}), 0.2083, 1e-4);
  EXPECT_NEAR(ratio_for_ham({emily, credit}), 3.255, 1e-3);
}

}  // namespace
}  // namespace thresher
