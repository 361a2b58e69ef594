#include "core/text/words.hpp"

#include <gmock/gmock.h>

#include <random>
#include <string>
#include <vector>

namespace thresher {
namespace {

using testing::ElementsAre;

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> found;
  WordSplitter words(text);
  while (const auto word = words.next()) found.emplace_back(word->text);
  return found;
}

// Its `text` is gone with the splitter.
Word first_word(std::string_view text) {
  return WordSplitter(text).next().value();
}

TEST(Words, KeepInnerPunctuationOnly) {
  EXPECT_THAT(words_of("Don't, don’t e-mail (example.com). a,b -x- 1,000.50!"),
              ElementsAre("don't", "don't", "e-mail", "example.com", "a", "b", "x", "1,000.50"));
}

TEST(Words, TellNumbersFromMoney) {
  EXPECT_THAT(words_of("$1,000 20€ 50% mp3 $$$"), ElementsAre("$1,000", "20€", "50%", "mp3", "$"));
  EXPECT_EQ(first_word("$1,000").kind, Word::Kind::money);
  EXPECT_EQ(first_word("20€").kind, Word::Kind::money);
  EXPECT_EQ(first_word("50%").kind, Word::Kind::number);
  EXPECT_EQ(first_word("3d").kind, Word::Kind::letters);
}

TEST(Words, FoldCaseInEveryAlphabet) {
  EXPECT_THAT(words_of("ПРИВЕТ Straße ΟΔΟΣ οδος İyi CAFE\u0301"),
              ElementsAre("привет", "strasse", "οδοσ", "οδοσ", "iyi", "café"));
}

TEST(Words, RememberCapitals) {
  for (const char* text : {"FREE", "FREE and much more text", "СРОЧНО", "MP3"})
    EXPECT_TRUE(first_word(text).capitals) << text;
  for (const char* text : {"Free", "I am some longer text", "Срочно", "42"})
    EXPECT_FALSE(first_word(text).capitals) << text;
}

TEST(Words, SeeThroughDisguises) {
  for (const char* text :
       {"vi\u200Bag\u2060ra", "𝐕𝐢𝐚𝐠𝐫𝐚", "Ｖｉａｇｒａ", "ⓥⓘⓐⓖⓡⓐ", "ᴠɪᴀɢʀᴀ", "🅥🅘🅐🅖🅡🅐", "vіаgrа", "VΙΑGRΑ"}) {
    EXPECT_THAT(words_of(text), ElementsAre("viagra")) << text;
    EXPECT_TRUE(first_word(text).disguised) << text;
  }
  EXPECT_THAT(words_of("раураl s\u0336a\u0336l\u0336e\u0336"), ElementsAre("paypal", "sale"));
}

TEST(Words, RestoreRussianWrittenWithLatinLetters) {
  EXPECT_THAT(words_of("pаccылкa сoр"), ElementsAre("рассылка", "сор"));
}

TEST(Words, LeaveHonestWordsAlone) {
  for (const char* text : {"сор", "орех", "και", "किताब", "안녕하세요", "مرحبا", "it-отдел"}) {
    EXPECT_THAT(words_of(text), ElementsAre(text));
    EXPECT_FALSE(first_word(text).disguised) << text;
  }
  EXPECT_FALSE(first_word("hy\u00ADphen").disguised);
  EXPECT_FALSE(first_word("می\u200Cخواهم").disguised);
}

TEST(Words, PairTheCharactersOfScriptsWithoutSpaces) {
  EXPECT_THAT(words_of("免费发\u200B票，好 ok我们"), ElementsAre("免费", "费发", "发票", "好", "ok", "我们"));
  EXPECT_THAT(words_of("セール ｶﾞｽ"), ElementsAre("セー", "ール", "ガス"));
  EXPECT_THAT(words_of("ที่นี่ดี"), ElementsAre("ที่นี่", "นี่ดี"));
}

TEST(Words, CountARunOfOneEmojiOnce) {
  EXPECT_THAT(words_of("hot🔥🔥🔥❤️deal™"), ElementsAre("hot", "🔥", "❤", "deal", "™"));
}

TEST(Words, CutALongWordAndGoOnAfterIt) {
  const std::string text = std::string(10'000, 'a') + ".next one";
  EXPECT_THAT(words_of(text), ElementsAre(std::string(kMaxWordBytes, 'a'), "next", "one"));
  EXPECT_TRUE(first_word(text).cut);
}

// A soft hyphen after each character sends every word down the general path.
TEST(Words, AreTheSameOnTheFastPaths) {
  const std::vector<std::string> pieces{"a", "Bc", "DE", "word", "1", "23", " ",  " ",  ".",
                                        ",", "-",  "'",  "$",    "%", "é",  "中", "文", "\n"};
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string plain;
    std::string hyphenated;
    for (int i = 0; i < 12; ++i) {
      const std::string& piece = pieces[random() % pieces.size()];
      plain += piece;
      hyphenated += piece + "\u00AD";
    }
    ASSERT_EQ(words_of(plain), words_of(hyphenated)) << plain;
  }
}

TEST(Words, ReversedTextIsDisguised) {
  WordSplitter words("buy \u202E argaiv\u202C now");
  EXPECT_FALSE(words.next()->disguised);
  EXPECT_TRUE(words.next()->disguised);
  EXPECT_FALSE(words.next()->disguised);
}

}  // namespace
}  // namespace thresher
