#include "core/mail/digest.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

const std::string kSent =
    "From: Ann <ann@mail.a.test>\nTo: bob\nSubject: Figures\n for May\nDate: 2 Jan 2027 11:00:00 +0000\n"
    "Content-Type: multipart/mixed; boundary=b\n\n"
    "--b\n\nFrom here on, all is new.\n"
    "--b\nContent-Type: text/html\n\n<p>Rich\nFrom there\n"
    "--b\nContent-Type: application/pdf\nContent-Transfer-Encoding: base64\n\n" +
    std::string(3000, 'A') + "\nMIDDLE\n" + std::string(3000, 'A') + "\n--b--\n";

std::string sent_with(std::string_view from, std::string_view to) {
  std::string bytes = kSent;
  EXPECT_NE(bytes.find(from), std::string::npos) << from;
  for (auto at = bytes.find(from); at != std::string::npos; at = bytes.find(from, at + to.size()))
    bytes.replace(at, from.size(), to);
  return bytes;
}

Digest digest_of_bytes(std::string_view bytes) {
  return digest_of(parse_message(bytes), HashKey{1});
}

TEST(Storage, MakesNoDifferenceToAMessage) {
  for (const std::string& stored :
       {sent_with("\n", "\r\n"), sent_with("\n", "\r"), sent_with("\nFrom ", "\n>From "), kSent + "\n\n",
        "\xEF\xBB\xBF" + kSent, "From ann@a.test Sat Jan  2 11:00:00 2027\n" + kSent}) {
    EXPECT_TRUE(parse_message(stored) == parse_message(kSent)) << stored.substr(0, 250);
  }
}

TEST(Digest, SurvivesDelivery) {
  for (const std::string& delivered :
       {"Return-Path: <ann@a.test>\nReceived: by mx\nMessage-ID: <1@mx>\nX-Spam-Flag: YES\n" + kSent,
        sent_with("Subject:", "Subject: [SPAM]"), sent_with("Figures\n", "Figures"),
        sent_with("mail.a.test", "a.test"), sent_with("To: bob", "To: bob@b.test"),
        sent_with("all is", "al\n l is"), sent_with("all is", "al!\nl is"), sent_with("<p>", "<\n p>"),
        sent_with("MIDDLE", "MID\n DLE"),
        sent_with("\nFrom here", "Content-Transfer-Encoding: quoted-printable\n\n=46rom he=\nre")}) {
    EXPECT_EQ(digest_of_bytes(delivered), digest_of_bytes(kSent)) << delivered.substr(0, 250);
  }
}

TEST(Digest, LeavesOutTheHeadersThatTheStampSaysWereAddedLater) {
  const std::string stamped = "X-Thresher: ham; lacked=date; still learning: from now on\n" + kSent;
  EXPECT_EQ(digest_of_bytes(stamped), digest_of_bytes(sent_with("Date: 2 Jan 2027 11:00:00 +0000\n", "")));
  EXPECT_NE(digest_of_bytes(stamped), digest_of_bytes(kSent));
}

TEST(Digest, TellsMessagesApart) {
  for (const std::string& other :
       {sent_with("ann@", "amy@"), sent_with("bob", "bea"), sent_with("May", "June"),
        sent_with("11:00:00", "11:00:01"), sent_with("is new", "new is"), sent_with("<p>", "<i>"),
        sent_with("MIDDLE", "MUDDLE")}) {
    EXPECT_NE(digest_of_bytes(other), digest_of_bytes(kSent)) << other.substr(0, 250);
  }
}

TEST(Digest, DependsOnTheKey) {
  EXPECT_NE(digest_of(parse_message(kSent), HashKey{2}), digest_of_bytes(kSent));
}

}  // namespace
}  // namespace thresher
