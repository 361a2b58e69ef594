#include "tests/service/feedback/sync_fixture.hpp"

namespace thresher {
namespace {

TEST_F(Sync, ASecondDeliveryOfJunkedSpamIsNoRescue) {
  sync();
  add(".Junk/cur/a:2,", "offer", {}, "Received: id A\n");
  sync();
  add("cur/b:2,S", "offer", days(8), "Received: id B\n");
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(Sync, TheOriginalOfACopyInJunkStaysSpamWhereverItIsFiled) {
  sync();
  add("cur/a:2,S", "offer");
  add(".Junk/cur/a:2,S", "offer");
  sync();
  move("cur/a:2,S", ".Archive/cur/a:2,S");
  sync();
  time_ += days(8);
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(Sync, MarkedSpamThatArrivesInJunkAndElsewhereAtOnceTeachesOnlyByItsRescue) {
  sync();
  for (const char* file : {".Everything/cur/a:2,", ".Junk/cur/a:2,"})
    add(file, "offer", {}, "X-Thresher: spam\n");
  sync();
  EXPECT_EQ(labels(), Labels());
  move(".Junk/cur/a:2,", "cur/a:2,");
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::ham}}));
}

TEST_F(Sync, WhatAMoveByCopyLeavesBehindHasNoSay) {
  add(".Junk/cur/a:2,ST", "rescued before we came", days(10));
  add("cur/a:2,S", "rescued before we came", days(10));
  sync();
  add(".Junk/cur/b:2,T", "rescued", {}, "X-Thresher: spam\n");
  add("cur/b:2,", "rescued", {}, "X-Thresher: spam\n");
  add("cur/c:2,T", "junked, then deleted");
  add(".Junk/cur/c:2,T", "junked, then deleted");
  sync();
  EXPECT_EQ(labels(), (Labels{{"rescued before we came", Label::ham},
                              {"rescued", Label::ham},
                              {"junked, then deleted", Label::spam}}));
}

TEST_F(Sync, ASlowRescueByWayOfAFolderLikeTrashIsHam) {
  add("cur/a:2,", "mistake");
  sync();
  std::string file = "cur/a:2,";
  for (const char* next : {".Junk/cur/a:2,", ".Old junk/cur/a:2,", "cur/a:2,"}) {
    move(std::exchange(file, next), next);
    sync();
    time_ += 2 * kLongestMove;
  }
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}}));
}

TEST_F(Sync, ACopyOutOfJunkIsARescueHoweverLateItsOriginalGoes) {
  const std::string flag = "X-Thresher: spam\n";
  sync();
  for (const char* name : {"flagged", "expunged", "shown"})
    add(fmt::format(".Junk/cur/{}:2,", name), name, days(1), flag);
  sync();
  for (const char* name : {"flagged", "expunged"}) add(fmt::format("cur/{}:2,", name), name, days(1), flag);
  add(".Everything/cur/shown:2,", "shown", days(1), flag);
  for (int run = 0; run < 2; ++run) {
    sync();
    time_ += days(1);
  }
  EXPECT_EQ(sync(), 0);
  EXPECT_EQ(labels(), Labels());
  move(".Junk/cur/flagged:2,", ".Junk/cur/flagged:2,T");
  for (const char* file : {".Junk/cur/expunged:2,", ".Junk/cur/shown:2,", ".Everything/cur/shown:2,"})
    fs::remove(root_ / file);
  for (int run = 0; run < 10; ++run) sync(1);
  EXPECT_EQ(labels(), (Labels{{"flagged", Label::ham}, {"expunged", Label::ham}}));
}

TEST_F(Sync, ARulesSecondCopyIsNoRescueWhenJunkIsEmptied) {
  sync();
  for (const char* file : {".Junk/cur/a:2,", ".Archive/cur/a:2,"}) {
    add(file, "offer", {}, "X-Thresher: spam\n");
    sync();
  }
  time_ += days(30);
  fs::remove(root_ / ".Junk/cur/a:2,");
  sync();
  EXPECT_EQ(labels(), Labels());
}

TEST_F(Sync, ALaterDecisionCancelsACopyOutOfJunk) {
  const std::string flag = "X-Thresher: spam\n";
  scratch_.write("pat/.Archive/dovecot-keywords", "0 $Junk\n");
  fs::create_directories(root_ / ".Junk.Old/cur");
  sync();
  for (const char* folder : {".Junk", ".Archive"}) {
    for (const char* name : {"keyword", "moved", "copied", "rescued"})
      add(fmt::format("{}/cur/{}:2,", folder, name), name, days(1), flag);
    sync();
  }
  move(".Archive/cur/keyword:2,", ".Archive/cur/keyword:2,a");
  sync();
  time_ += days(1);
  move(".Junk/cur/moved:2,", ".Junk.Old/cur/moved:2,");
  add(".Junk.Old/cur/copied:2,", "copied", days(2), flag);
  sync();
  for (const char* folder : {".Junk", ".Junk.Old"}) move_mail(folder, ".Trash");
  for (int run = 0; run < 2; ++run) sync();
  EXPECT_EQ(labels(), (Labels{{"rescued", Label::ham}}));
}

TEST_F(Sync, AMoveWithCpAndRmTeachesLikeAnyOther) {
  const std::string flag = "X-Thresher: spam\n";
  add(".Junk/cur/a:2,", "mistake", days(2), flag);
  sync();
  fs::remove(root_ / ".Junk/cur/a:2,");
  restore("cur/a:2,", "mistake", days(2), flag);
  sync();
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}}));
}

TEST_F(Sync, ARescueCountsWhileOtherMailOfTheSameSecondLeavesTrash) {
  fs::create_directories(root_ / ".Junk/cur");
  sync();
  add("cur/a:2,", "mistake");
  add(".Trash/cur/b:2,", "deleted");
  sync();
  move("cur/a:2,", ".Junk/cur/a:2,");
  sync();
  add("cur/c:2,", "mistake");
  fs::remove(root_ / ".Trash/cur/b:2,");
  sync();
  fs::remove(root_ / ".Junk/cur/a:2,");
  sync();
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}}));
}

TEST_F(Sync, UndeletingTheOriginalIsARescueOnceTheCopyInJunkGoes) {
  sync();
  for (const std::string name : {"undone", "left"}) {
    add("cur/" + name + ":2,", name);
    sync();
    add(".Junk/cur/" + name + ":2,", name);
    move("cur/" + name + ":2,", "cur/" + name + ":2,T");
    sync();
    move("cur/" + name + ":2,T", "cur/" + name + ":2,");
    sync();
  }
  fs::remove(root_ / ".Junk/cur/undone:2,");
  sync();
  EXPECT_EQ(labels(), (Labels{{"undone", Label::ham}, {"left", Label::spam}}));
}

}  // namespace
}  // namespace thresher
