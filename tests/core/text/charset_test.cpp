#include "core/text/charset.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

TEST(Charset, ReadsTheCharsetsOfMail) {
  EXPECT_EQ(Charset("KOI8-R").to_utf8("\xC4\xC1"), "да");
  EXPECT_EQ(Charset("cp1251").to_utf8("\xE4\xE0"), "да");
  EXPECT_EQ(Charset("big5").to_utf8("\xA4\xA4"), "中");
  EXPECT_EQ(Charset("shift_jis").to_utf8("\x87\x40"), "①");
  EXPECT_EQ(Charset("iso-2022-jp").to_utf8("\x1B$B$\"\x1B(B"), "あ");
  EXPECT_EQ(Charset("utf-7").to_utf8("+AGgAaQ-"), "hi");
  EXPECT_EQ(Charset("utf-16le").to_utf8({"h\0i\0", 4}), "hi");
  EXPECT_EQ(Charset("iso-8859-8-i").to_utf8("\xE0"), "א");
}

TEST(Charset, ReadsTheUsualMislabelsAsTheirSupersets) {
  EXPECT_EQ(Charset("iso-8859-1").to_utf8("\x80\x93"), "€“");
  EXPECT_EQ(Charset("ISO8859_1").to_utf8("\x80"), "€");
  EXPECT_EQ(Charset("gb2312").to_utf8("\x81\x40"), "丂");
  EXPECT_EQ(Charset("ks_c_5601-1987").to_utf8("\x81\x41"), "갂");
  EXPECT_EQ(Charset("tis-620").to_utf8("\x80\xA1"), "€ก");
}

TEST(Charset, ReadsUtf8WhenTheLabelIsOfNoUse) {
  for (const std::string& label :
       {std::string("default"), std::string("ibm037"), std::string("utf-32"), std::string(100'000, 'x')}) {
    EXPECT_FALSE(Charset(label).known());
    EXPECT_EQ(Charset(label).to_utf8("café"), "café");
  }
  EXPECT_TRUE(Charset("").known());
}

TEST(Charset, ReplacesInvalidBytes) {
  EXPECT_EQ(Charset("utf-8").to_utf8("a\xFFz\xC3"), "a\uFFFDz\uFFFD");
}

}  // namespace
}  // namespace thresher
