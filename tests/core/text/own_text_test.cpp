#include "core/text/own_text.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

std::string own(std::string_view text) {
  return own_text(text, 10'000);
}

TEST(OwnText, KeepsAnswersBetweenQuotations) {
  EXPECT_EQ(own("On Monday, Pat wrote:\n\n> Tea?\nYes.\n  > > Cake?\n\nNo."), "Yes.\nNo.");
  EXPECT_EQ(own("Am Montag schrieb Pat:\n> Tee?\nJa."), "Ja.");
}

TEST(OwnText, StopsWhereTheSenderStopped) {
  for (const std::string ending :
       {"-- \nPat", "Sent from my phone", "-----Original Message-----\nTea?",
        "From: Pat\nSent: Monday\n\nTea?", "On Monday, Pat <pat@example.org> wrote:\nTea?",
        "______________________________\nThe tea list"}) {
    EXPECT_EQ(own("Yes please.\n" + ending), "Yes please.") << ending;
  }
}

TEST(OwnText, KeepsWhatFollowsARuleAtTheTopOrInTheMiddle) {
  const std::string rule(40, '-');
  const std::string article(2000, 'a');
  EXPECT_TRUE(own(rule + "\nNews").ends_with("News"));
  EXPECT_TRUE(own("News\n" + rule + "\n" + article).ends_with(article));
}

TEST(OwnText, FindsNothingInABareQuotationWithAFooter) {
  EXPECT_EQ(own("> Tea?\n______________________________\nThe tea list"), "");
}

TEST(OwnText, CutsOnAWholeCharacter) {
  EXPECT_EQ(own_text("ééé", 5), "éé");
}

}  // namespace
}  // namespace thresher
