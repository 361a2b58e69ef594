#include <gmock/gmock.h>

#include "core/similarity/passages.hpp"
#include "core/similarity/sketch.hpp"
#include "tests/support/made_up_text.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;

Sketch sketch(const std::string& text) {
  return sketch_of(text, HashKey{7}).value();
}

TEST(Sketch, IgnoresCaseAndPunctuationButNotTheKey) {
  const std::string text = "one two three four five six seven eight nine ten";
  EXPECT_EQ(sketch(text), sketch("One, TWO; three\nfour five six (seven) eight nine ten!"));
  EXPECT_LT(resemblance(sketch(text), sketch_of(text, HashKey{8}).value()), 0.1);
}

TEST(Sketch, NeedsEnoughWords) {
  EXPECT_FALSE(sketch_of(made_up_text(1, kFewestSketchWords - 1), HashKey{}));
  EXPECT_TRUE(sketch_of(made_up_text(1, kFewestSketchWords), HashKey{}));
}

TEST(Sketch, EstimatesTheSharedPart) {
  constexpr int kPairs = 50;
  double sum = 0;
  for (int seed = 0; seed < kPairs; ++seed) {
    const std::string half = made_up_text(seed, 70) + " ";
    sum +=
        resemblance(sketch(half + made_up_text(seed + 100, 70)), sketch(half + made_up_text(seed + 200, 70)));
  }
  EXPECT_NEAR(sum / kPairs, 0.5, 0.04);
}

TEST(Clusters, JoinChangedCopiesAndNothingElse) {
  constexpr std::size_t kTexts = 200;
  std::vector<Sketch> sketches;
  for (std::size_t seed = 0; seed < kTexts; ++seed) {
    auto words = made_up_words(seed, 20 + seed);
    sketches.push_back(sketch(text_of(words)));
    for (std::size_t at = seed % 20; at < words.size(); at += 20) words[at] = "changed";
    sketches.push_back(sketch(text_of(words)));
  }
  const auto leaders = cluster(sketches);
  for (std::size_t i = 0; i < leaders.size(); ++i) EXPECT_EQ(leaders[i], i - i % 2);
}

TEST(Clusters, KeepShortNotesAboveOneDisclaimerApart) {
  const std::string disclaimer = " " + made_up_text(1, 140);
  const std::vector sketches{sketch(made_up_text(2, 15) + disclaimer),
                             sketch(made_up_text(3, 15) + disclaimer)};
  EXPECT_GT(resemblance(sketches[0], sketches[1]), 0.7);
  EXPECT_THAT(cluster(sketches), ElementsAre(0, 1));
}

TEST(Clusters, DoNotFollowAChainOfSmallChanges) {
  auto words = made_up_words(1, 100);
  const auto replacements = made_up_words(2, 100);
  std::vector<Sketch> sketches;
  for (std::size_t at = words.size(); at-- > 0;) {
    sketches.push_back(sketch(text_of(words)));
    words[at] = replacements[at];
  }
  const auto leaders = cluster(sketches);
  EXPECT_EQ(leaders[5], 0);
  EXPECT_NE(leaders.back(), 0);
}

TEST(Passages, AreShownAsTheOtherTextHasThem) {
  const PassageFinder finder("We agreed to postpone the move until spring. " + made_up_text(1, 8));
  const SharedText shared =
      finder.shared_with(made_up_text(2, 24) + ": WE agreed\nto postpone the move, until spring!");
  EXPECT_THAT(shared.passages, ElementsAre("WE agreed to postpone the move, until spring"));
  EXPECT_DOUBLE_EQ(shared.share, 0.5);
  EXPECT_DOUBLE_EQ(shared.share_of_other, 0.25);
}

TEST(Passages, LeaveOutStockPhrases) {
  const PassageFinder finder("let me know what you think about tea");
  EXPECT_EQ(finder.shared_with("so let me know what you want").share, 0);
}

}  // namespace
}  // namespace thresher
