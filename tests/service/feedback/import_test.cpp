#include "tests/service/feedback/sync_fixture.hpp"

namespace thresher {
namespace {

TEST_F(Sync, TheImportTakesTheNewestUpToItsBoundAndNothingIsReadTwice) {
  fill_for_import();
  EXPECT_GT(sync(), 0);
  EXPECT_EQ(labels(), newest_);
  time_ += days(20);
  EXPECT_EQ(sync(), 0);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Sync, AnImportThatIsCutShortAtEveryStepEndsTheSame) {
  fill_for_import();
  for (int run = 0; run < 10; ++run) sync(1);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Sync, JunkThatWasTooOldToImportCanStillBeRescued) {
  fill_for_import();
  sync();
  move(".Junk/cur/j14:2,", "cur/j14:2,");
  sync();
  EXPECT_EQ(labels().at("junk14"), Label::ham);
}

TEST_F(Sync, TheWeekStartsWhenMailIsRead) {
  add("cur/a:2,", "after a holiday", days(20));
  add("cur/b:2,S", "read before we came", days(3));
  add("cur/c:2,", "never read", days(20));
  add("cur/d:2,", "read, then trashed", days(20));
  sync();
  move("cur/a:2,", "cur/a:2,S");
  move("cur/d:2,", "cur/d:2,S");
  sync();
  time_ += days(6);
  move("cur/d:2,S", ".Trash/cur/d:2,S");
  sync();
  EXPECT_EQ(labels(), (Labels{{"read before we came", Label::ham}}));
  time_ += days(1);
  sync();
  EXPECT_EQ(labels(), (Labels{{"read before we came", Label::ham}, {"after a holiday", Label::ham}}));
  move("cur/a:2,S", ".Junk/cur/a:2,S");
  sync();
  EXPECT_EQ(labels().at("after a holiday"), Label::spam);
}

TEST_F(Sync, SentMailIsNoHamWhereverItIsFiled) {
  add(".Archive/cur/a:2,S", "my reply", days(8), "From: Pat@example.org\n");
  add(".Archive/cur/b:2,S", "a note to myself", days(8), "Received: id A\nFrom: Pat@example.org\n");
  sync();
  EXPECT_EQ(rows("lessons"), 1);
}

TEST_F(Sync, WhatAnotherFilterFiledWhileWeWereAwayIsNoMigration) {
  const std::string flag = "X-Spam-Flag: YES\n";
  add(".Junk/cur/a:2,", "imported", days(1), flag);
  sync();
  time_ += days(2);
  add(".Junk/cur/b:2,", "filed", days(1), flag);
  add(".Spam/cur/c:2,", "filed in a new folder", days(1), flag);
  add(".Junk/cur/d:2,", "migrated", days(3), flag);
  sync();
  time_ += days(10);
  add(".Junk/cur/e:2,", "left for a week", days(8), flag);
  sync();
  EXPECT_EQ(labels(),
            (Labels{{"imported", Label::spam}, {"migrated", Label::spam}, {"left for a week", Label::spam}}));
}

TEST_F(Sync, MailBeyondTheImportTeachesACategoryOnlyWhenItIsFiled) {
  for (int age = 20; age < 25; ++age)
    add(fmt::format("cur/{}:2,S", age), fmt::format("old{}", age), days(age));
  add(".Projects/cur/a:2,S", "renumbered", days(30));
  sync();
  const Labels imported = labels();
  move(".Projects/cur/a:2,S", ".Projects/cur/b:2,S");
  sync();
  EXPECT_EQ(rows("category_lessons"), 0);
  move("cur/24:2,S", ".Projects/cur/24:2,S");
  sync();
  EXPECT_EQ(rows("category_lessons"), 1);
  EXPECT_EQ(labels(), imported);
}

}  // namespace
}  // namespace thresher
