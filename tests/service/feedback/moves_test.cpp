#include "tests/service/feedback/visits.hpp"

namespace thresher {
namespace {

TEST_F(Visits, ASecondDeliveryOfJunkedSpamIsNoRescue) {
  visit();
  add(".Junk/cur/a:2,", "offer", {}, "Received: id A\n");
  visit();
  add("cur/b:2,S", "offer", days(8), "Received: id B\n");
  visit();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(Visits, TheOriginalOfACopyInJunkStaysSpamWhereverItIsFiled) {
  visit();
  add("cur/a:2,S", "offer");
  add(".Junk/cur/a:2,S", "offer");
  visit();
  move("cur/a:2,S", ".Archive/cur/a:2,S");
  visit();
  time_ += days(8);
  visit();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(Visits, MarkedSpamThatArrivesInJunkAndElsewhereAtOnceTeachesOnlyByItsRescue) {
  visit();
  for (const char* file : {".Everything/cur/a:2,", ".Junk/cur/a:2,"})
    add(file, "offer", {}, "X-Thresher: spam\n");
  visit();
  EXPECT_EQ(labels(), Labels());
  move(".Junk/cur/a:2,", "cur/a:2,");
  visit();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::ham}}));
}

TEST_F(Visits, WhatAMoveByCopyLeavesBehindHasNoSay) {
  add(".Junk/cur/a:2,ST", "rescued before we came", days(10));
  add("cur/a:2,S", "rescued before we came", days(10));
  visit();
  add(".Junk/cur/b:2,T", "rescued", {}, "X-Thresher: spam\n");
  add("cur/b:2,", "rescued", {}, "X-Thresher: spam\n");
  add("cur/c:2,T", "junked, then deleted");
  add(".Junk/cur/c:2,T", "junked, then deleted");
  visit();
  EXPECT_EQ(labels(), (Labels{{"rescued before we came", Label::ham},
                              {"rescued", Label::ham},
                              {"junked, then deleted", Label::spam}}));
}

TEST_F(Visits, ASlowRescueByWayOfAFolderLikeTrashIsHam) {
  add("cur/a:2,", "mistake");
  visit();
  std::string file = "cur/a:2,";
  for (const char* next : {".Junk/cur/a:2,", ".Old junk/cur/a:2,", "cur/a:2,"}) {
    move(std::exchange(file, next), next);
    visit();
    time_ += 2 * kLongestMove;
  }
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}}));
}

TEST_F(Visits, ACopyOutOfJunkIsARescueHoweverLateItsOriginalGoes) {
  const std::string flag = "X-Thresher: spam\n";
  visit();
  for (const char* name : {"flagged", "expunged", "shown"})
    add(fmt::format(".Junk/cur/{}:2,", name), name, days(1), flag);
  visit();
  for (const char* name : {"flagged", "expunged"}) add(fmt::format("cur/{}:2,", name), name, days(1), flag);
  add(".Everything/cur/shown:2,", "shown", days(1), flag);
  for (int look = 0; look < 2; ++look) {
    visit();
    time_ += days(1);
  }
  EXPECT_EQ(visit(), 0);
  EXPECT_EQ(labels(), Labels());
  move(".Junk/cur/flagged:2,", ".Junk/cur/flagged:2,T");
  for (const char* file : {".Junk/cur/expunged:2,", ".Junk/cur/shown:2,", ".Everything/cur/shown:2,"})
    fs::remove(root_ / file);
  for (int run = 0; run < 10; ++run) visit(1);
  EXPECT_EQ(labels(), (Labels{{"flagged", Label::ham}, {"expunged", Label::ham}}));
}

TEST_F(Visits, ARulesSecondCopyIsNoRescueWhenJunkIsEmptied) {
  visit();
  for (const char* file : {".Junk/cur/a:2,", ".Archive/cur/a:2,"}) {
    add(file, "offer", {}, "X-Thresher: spam\n");
    visit();
  }
  time_ += days(30);
  fs::remove(root_ / ".Junk/cur/a:2,");
  visit();
  EXPECT_EQ(labels(), Labels());
}

TEST_F(Visits, JunkedMailThatIsLinkedBackIsRescuedWhenJunkIsEmptied) {
  time_ += days(1);  // So that no file is dated back.
  add("cur/unopened:2,", "only copied into Junk");
  visit();
  time_ += days(1);
  add(".Junk/cur/a:2,", "mistake");
  fs::create_hard_link(root_ / "cur/unopened:2,", root_ / ".Junk/cur/unopened:2,");
  visit();
  time_ += days(1);
  fs::create_hard_link(root_ / ".Junk/cur/a:2,", root_ / "cur/a:2,");
  move("cur/unopened:2,", ".Archive/cur/unopened:2,");
  visit();
  time_ += days(1);
  move_mail(".Junk", ".Trash");
  visit();
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}, {"only copied into Junk", Label::spam}}));
}

TEST_F(Visits, ARescueByWayOfAFolderThatIsNotReadIsHam) {
  time_ += days(1);  // So that no file is dated back.
  add("cur/a:2,", "mistake");
  visit();
  std::string file = "cur/a:2,";
  for (const char* next : {".Junk/cur/a:2,", ".Drafts/cur/a:2,", "cur/a:2,"}) {
    move(std::exchange(file, next), next);
    visit();
    time_ += days(1);
  }
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}}));
}

}  // namespace
}  // namespace thresher
