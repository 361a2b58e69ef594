#include "core/style/attribute.hpp"

#include <gmock/gmock.h>

#include "tests/support/failure.hpp"
#include "tests/support/made_up_text.hpp"

namespace thresher {
namespace {

using Answer = Attribution::Answer;
using Favourites = std::vector<std::string>;

const Favourites kAnn{"the", "of", "upon", "whilst", "and"};
const Favourites kBob{"the", "of", "on", "while", "and"};
const Favourites kStranger{"i", "you", "just", "really", "don't"};

// Every other word is one of the writer's favourites.
std::string written_with(const Favourites& favourites, std::uint64_t seed, std::size_t length = 200) {
  auto words = made_up_words(seed, length);
  std::mt19937_64 chance(seed);
  for (std::size_t at = 0; at < length; at += 2) words[at] = favourites[chance() % favourites.size()];
  return text_of(words);
}

Writer writer(std::string name, const Favourites& favourites) {
  Writer known{.name = std::move(name)};
  for (int seed = 0; seed < 8; ++seed) known.texts.push_back(written_with(favourites, seed));
  return known;
}

const std::vector kWriters{writer("Ann", kAnn), writer("Bob", kBob)};

TEST(Attribution, NamesTheWriterAndTheHabitsThatDecide) {
  const Attribution result = attribute(written_with(kBob, 100), kWriters);
  EXPECT_EQ(result.answer, Answer::candidate);
  EXPECT_EQ(result.ranking.at(0).name, "Bob");
  EXPECT_EQ(result.rival, "Ann");
  EXPECT_THAT(result.markers.at(0).name, testing::AnyOf("on", "while", "upon", "whilst"));
  EXPECT_GT(result.markers.at(0).weight, 0);
}

TEST(Attribution, CanAnswerNoneOfThem) {
  EXPECT_EQ(attribute(written_with(kStranger, 100), kWriters).answer, Answer::none_of_them);
}

TEST(Attribution, WorksWithOneCandidate) {
  const auto ann = std::span(kWriters).first(1);
  EXPECT_EQ(attribute(written_with(kAnn, 100, 1000), ann).answer, Answer::candidate);
  EXPECT_EQ(attribute(written_with(kStranger, 100), ann).answer, Answer::none_of_them);
}

TEST(Attribution, DoesNotChooseBetweenTwins) {
  const std::vector twins{writer("Ann", kAnn), writer("Anna", kAnn)};
  EXPECT_EQ(attribute(written_with(kAnn, 100), twins).answer, Answer::undecided);
}

TEST(Attribution, FindsItsOwnMarkersOutsideEnglish) {
  const Favourites formal{"der", "und", "jedoch", "daher"};
  const Favourites casual{"der", "und", "halt", "mal"};
  const std::vector writers{writer("Formal", formal), writer("Casual", casual)};
  const Attribution result = attribute(written_with(casual, 100), writers);
  EXPECT_EQ(result.answer, Answer::candidate);
  EXPECT_EQ(result.ranking.at(0).name, "Casual");
}

TEST(Attribution, NeedsEnoughWordsOnBothSides) {
  const Attribution result = attribute(written_with(kAnn, 100, kFewestQuestionedWords - 1), kWriters);
  EXPECT_EQ(result.answer, Answer::too_short);
  EXPECT_TRUE(result.ranking.empty());
  const std::vector<Writer> unknown{{"Cy", {"Hello there"}}};
  EXPECT_THAT(failure_of([&] { attribute(written_with(kAnn, 100), unknown); }),
              testing::HasSubstr("Cy has 2 words"));
}

}  // namespace
}  // namespace thresher
