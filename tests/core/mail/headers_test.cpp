#include <gmock/gmock.h>

#include "core/mail/limits.hpp"
#include "core/mail/message.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;

std::string subject_of(const std::string& value) {
  return std::string(untagged_subject(parse_headers("Subject: " + value + "\n")));
}

std::string sender_of(const std::string& value) {
  return sender_address(parse_headers("From: " + value + "\n"));
}

long arrival_of(std::string_view headers) {
  return arrival_time(parse_headers(headers)).value_or(Time(Duration(-1))).time_since_epoch().count();
}

TEST(Headers, AreUnfoldedAndNamedInLowerCase) {
  EXPECT_THAT(
      parse_headers("SUBJECT :  one\r\n\t two  three, and a good deal  more \r\nX-Empty:\r\n\r\nTo: body")
          .headers,
      ElementsAre(Header{"subject", "one two three, and a good deal more"}, Header{"x-empty", ""}));
}

TEST(Headers, EndAtALineThatIsNoHeader) {
  EXPECT_EQ(parse_message("Subject: a\nno header\nTo: b\n").text, "no header\nTo: b");
}

TEST(Headers, DecodeEncodedWords) {
  EXPECT_EQ(subject_of("Re: =?ISO-8859-1*fr?q?caf=E9_au?= lait"), "Re: café au lait");
  EXPECT_EQ(subject_of("=?utf-8?B?0LQ=?=\n =?utf-8?B?0LA=?= =?koi8-r?b?xME=?="), "дада");
  EXPECT_EQ(subject_of("=?utf-8?q?=D0?= =?utf-8?q?=B4?="), "д");
  EXPECT_EQ(subject_of("=?iso-2022-jp?b?GyRCJCIbKEI=?= =?iso-2022-jp?b?GyRCJCIbKEI=?="), "ああ");
  EXPECT_EQ(subject_of("=?utf-8?q?a=0Ab=00c?="), "a b c");
}

TEST(Headers, KeepABrokenEncodedWordAsText) {
  const Message message = parse_headers("Subject: =?utf-8?q?open\n");
  EXPECT_EQ(message.header("subject"), "=?utf-8?q?open");
  EXPECT_TRUE(message.has(Defect::bad_encoded_word));
}

TEST(Headers, ThatAReaderSeesSurviveAFlood) {
  std::string bytes;
  for (std::size_t i = 0; i < 3 * kMaxHeaders; ++i) bytes += "X: y\n";
  const Message message = parse_message(bytes + "Subject: buy\nContent-Transfer-Encoding: base64\n\nbm93");
  EXPECT_EQ(message.header("subject"), "buy");
  EXPECT_EQ(message.text, "now");
  EXPECT_EQ(message.headers.size(), kMaxHeaders + 1);
  EXPECT_TRUE(message.has(Defect::too_many_headers));
}

TEST(Headers, AreCutAfterTheirPaddingIsGone) {
  EXPECT_EQ(subject_of("a" + std::string(2 * kMaxHeaderBytes, ' ') + "b"), "a b");
  EXPECT_TRUE(parse_headers("To: " + std::string(2 * kMaxHeaderBytes, 'x')).has(Defect::header_too_long));
}

TEST(Subject, LosesSpamTags) {
  for (const std::string tag :
       {"[SPAM]", "***SPAM***", "*** SPAM ***", "{Spam?} [spam 7.5]", "[Possible Spam]", "SPAM:"}) {
    EXPECT_EQ(subject_of(tag + " [list] hi"), "[list] hi") << tag;
  }
  EXPECT_EQ(subject_of("***SPAM****hi*"), "*hi*");
}

TEST(Subject, KeepsWhatOnlyMentionsSpam) {
  for (const char* subject :
       {"[spam-l] hi", "[Spambayes] hi", "Spam: a history", "(no spam) hi", "[spam", "***"}) {
    EXPECT_EQ(subject_of(subject), subject);
  }
}

TEST(Addresses, AreFoundAmongNamesCommentsAndGroups) {
  EXPECT_THAT(
      addresses_in(
          R"("Doe, j@no" <J@a.test>, b@b.test (B, c@no), team: c@c.test, "d d"@d.test;, <@r:e@e.test>)"),
      ElementsAre("j@a.test", "b@b.test", "c@c.test", "\"d d\"@d.test", "e@e.test"));
  EXPECT_THAT(addresses_in("undisclosed-recipients:;"), ElementsAre());
}

TEST(Addresses, InADisplayNameAreNotTheSender) {
  EXPECT_EQ(sender_of("=?utf-8?q?=3Cboss=40bank.test=3E=2C_=22?= <crook@evil.test>"), "crook@evil.test");
  EXPECT_EQ(sender_of("=?utf-8?q?boss=40bank.test=2C?= <crook@evil.test> (x)"), "crook@evil.test");
  EXPECT_EQ(sender_of("crook@evil.test (<boss@bank.test>)"), "crook@evil.test");
  EXPECT_EQ(sender_of("<>"), "");
}

TEST(ArrivalTime, ComesFromTheNewestReceivedOrElseDate) {
  EXPECT_EQ(arrival_of("Received: by a; Sun, 9 Sep 2001 03:46:40 +0200 (CEST)\nDate: 1 Jan 1999 00:00 GMT\n"),
            1'000'000'000);
  EXPECT_EQ(arrival_of("Received: by a\nDate: 8 Sep 01 21:46:40 EDT\n"), 1'000'000'000);
  EXPECT_EQ(arrival_of("Date: yesterday\n"), -1);
}

TEST(LooksLikeMail, AcceptsHeadersOrPlainTextOnly) {
  EXPECT_TRUE(looks_like_mail("Subject: \x01\x02\n\n\x03\x04"));
  EXPECT_TRUE(looks_like_mail("just some words"));
  EXPECT_FALSE(looks_like_mail(" \n"));
  EXPECT_FALSE(looks_like_mail("CRYPTED\x03\x07\x02\x91\xF3"));
  EXPECT_FALSE(looks_like_mail("-----BEGIN PGP MESSAGE-----\n\nhQEMA"));
}

TEST(Headers, RawBytesThatAreNotUtf8AreInTheDeclaredCharset) {
  const std::string declared = "\nContent-Type: text/plain; charset=";
  EXPECT_EQ(subject_of("\xD1\xF7\xB8\xF2" + declared + "windows-1251"), "Счёт");
  EXPECT_EQ(subject_of("Счёт" + declared + "windows-1251"), "Счёт");
  EXPECT_EQ(subject_of("caf\xE9" + declared + "utf-16"), "caf\uFFFD");
  EXPECT_EQ(subject_of("caf\xE9"), "caf\uFFFD");
}

}  // namespace
}  // namespace thresher
