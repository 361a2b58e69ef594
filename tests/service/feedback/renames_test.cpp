
#include "tests/service/feedback/sync_fixture.hpp"

namespace thresher {
namespace {

TEST_F(Sync, RenamingAFolderIntoOrOutOfJunkTeachesNothing) {
  sync();
  for (int number = 0; number < 11; ++number) {
    add(fmt::format(".Junk/cur/j{}:2,", number), fmt::format("junk{}", number), {}, "X-Thresher: spam\n");
    add(fmt::format(".Work/cur/w{}:2,", number), fmt::format("work{}", number));
  }
  sync();
  for (const auto& [from, to] :
       {std::pair(".Junk", ".Rubbish"), {".Work", ".Junk.Work"}, {".Junk.Work", ".Work"}}) {
    move(from, to);
    sync();
    EXPECT_EQ(labels(), Labels()) << to;
  }
  move(".Work/cur/w0:2,", ".Junk/cur/w0:2,");
  sync();
  EXPECT_EQ(labels(), (Labels{{"work0", Label::spam}}));
}

TEST_F(Sync, ManyMessagesAreRescuedIntoANewFolder) {
  sync();
  fill(".Junk", 11);
  fill(".Junk.Old", 11);
  sync();
  move_mail(".Junk", ".Invoices");
  fs::remove_all(root_ / ".Junk.Old");
  sync();
  EXPECT_EQ(count(Label::ham), 11);
}

TEST_F(Sync, ARescueCountsAfterJunkWasRenamedInAMailboxWithAProblem) {
  add_stray_maildir();
  sync();
  fill(".Junk", 11);
  sync();
  move(".Junk", ".Spam");
  sync();
  move_mail(".Spam", ".Invoices");
  sync();
  EXPECT_EQ(count(Label::ham), 11);
}

TEST_F(Sync, ARenameTeachesNothingInAMailboxWithAProblem) {
  add_stray_maildir();
  sync();
  fill(".Work", 20);
  fill(".Spam", 11);
  sync();
  move(".Work", ".Junk.Work");
  move(".Spam", ".Rubbish");
  sync();
  EXPECT_EQ(count(Label::spam), 11);
  EXPECT_EQ(count(Label::ham), 0);
}

TEST_F(Sync, ARenameTeachesNothingWhenSyncsAreCutShortOrFail) {
  sync();
  fill(".Work", 20);
  fill(".Work.Small", 2);
  fill(".Spam", 11);
  sync();
  move(".Work", ".Junk.Work");
  move(".Work.Small", ".Junk.Work.Small");
  move(".Spam", ".Rubbish");
  sync(1);
  sync(100, {.unlistable = "Rubbish"});
  sync(100, {.unreadable = "Rubbish"});
  for (int run = 0; run < 10; ++run) sync(1);
  EXPECT_EQ(count(Label::spam), 11);
  EXPECT_EQ(count(Label::ham), 0);
  EXPECT_EQ(rows("folder_messages"), 33);
}

TEST_F(Sync, OnlyTheLessonsOfAUserWhoIsGoneAreHandedOver) {
  fs::create_directories(root_ / "cur");
  fill(".Junk", 3);
  sync();
  sync_as("clone", {"pat", "clone"});
  EXPECT_EQ(count(Label::spam), 3);
  sync_as("heir", {"clone", "heir"});
  EXPECT_EQ(count(Label::spam), 0);
}

TEST_F(Sync, AnIdentityThatManyUsersShareShowsNoRename) {
  fs::create_directories(root_ / "cur");
  fill(".Junk", 3);
  sync();
  Owners present{"pat"};
  for (int number = 0; number < 8; ++number) {
    const std::string user = fmt::format("user{}", number);
    present.insert(user);
    sync_as(user, present);
  }
  sync_as("stranger", {});
  EXPECT_EQ(count(Label::spam), 3);
}

TEST_F(Sync, ForgottenLessonsStayAwayWhenAMailboxIsMovedOrItsUserRenamed) {
  fill(".Junk", 3);
  sync();
  forget_all();
  sync_as("pat", {"pat"});
  EXPECT_EQ(rows("lessons"), 0);
  add(".Junk/cur/late:2,", "junked while the daemon was stopped");
  sync_as("heir", {"heir"});
  EXPECT_EQ(rows("lessons"), 1);
}

TEST_F(Sync, DecisionsCountAcrossARenameOfTheUserAndBack) {
  fs::create_directories(root_ / "cur");
  sync();
  fill(".Junk", 3);
  add("cur/d:2,", "unread");
  add(".Junk/cur/a:2,", "marked", {}, "X-Thresher: spam\n");
  sync();
  move(".Junk/cur/a:2,", "cur/a:2,");
  sync();
  move(".Junk/cur/m.Junk0:2,", "cur/b:2,");
  add(".Junk/cur/c:2,", "late");
  sync_as("heir", {"heir"});
  EXPECT_EQ(labels(), Labels());
  move("cur/a:2,", ".Junk/cur/a:2,");
  sync_as("heir", {"heir"});
  sync();
  EXPECT_EQ(labels(), (Labels{{".Junk 0", Label::ham},
                              {".Junk 1", Label::spam},
                              {".Junk 2", Label::spam},
                              {"late", Label::spam},
                              {"marked", Label::spam}}));
  EXPECT_EQ(rows("lessons"), 5);
  EXPECT_EQ(rows("folder_messages"), 6);
}

}  // namespace
}  // namespace thresher
