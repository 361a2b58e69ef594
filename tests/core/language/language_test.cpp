#include "core/language/language.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

TEST(Language, GivesTwoLetterCodes) {
  EXPECT_EQ(identify_language("Could we move the meeting to Thursday afternoon?"), "en");
  EXPECT_EQ(identify_language("Können wir die Besprechung auf Donnerstag verschieben?"), "de");
  EXPECT_EQ(identify_language("Можем ли мы перенести встречу на четверг, если вы не против?"), "ru");
  EXPECT_EQ(identify_language("האם אפשר להעביר את הפגישה ליום חמישי אחר הצהריים?"), "he");
  EXPECT_EQ(identify_language("我們可以把會議改到星期四下午嗎？請盡快告訴我。"), "zh");
}

TEST(Language, SaysNothingOfTooLittleProse) {
  for (const std::string_view text : {"", "Thank you", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16",
                                      "https://example.org/the/quick/brown/fox/jumps/over/the/lazy/dog"}) {
    EXPECT_EQ(identify_language(text), "") << text;
  }
}

TEST(Language, LooksPastLinksAndPreviewPadding) {
  std::string text = "https://example.org/" + std::string(300, 'x') + " ";
  for (int i = 0; i < 100; ++i) text += "\u200C \u034F ";
  EXPECT_EQ(identify_language(text + "Découvrez nos nouvelles offres pour les vacances de cet été."), "fr");
}

}  // namespace
}  // namespace thresher
