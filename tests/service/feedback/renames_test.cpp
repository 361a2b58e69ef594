#include "service/feedback/renamed_user.hpp"
#include "tests/service/feedback/visits.hpp"

namespace thresher {
namespace {

TEST_F(Visits, RenamingAFolderIntoOrOutOfJunkTeachesNothing) {
  visit();
  for (int number = 0; number < 11; ++number) {
    add(fmt::format(".Junk/cur/j{}:2,", number), fmt::format("junk{}", number), {}, "X-Thresher: spam\n");
    add(fmt::format(".Work/cur/w{}:2,", number), fmt::format("work{}", number));
  }
  visit();
  for (const auto& [from, to] :
       {std::pair(".Junk", ".Rubbish"), {".Work", ".Junk.Work"}, {".Junk.Work", ".Work"}}) {
    move(from, to);
    visit();
    EXPECT_EQ(labels(), Labels()) << to;
  }
  move(".Work/cur/w0:2,", ".Junk/cur/w0:2,");
  visit();
  EXPECT_EQ(labels(), (Labels{{"work0", Label::spam}}));
}

TEST_F(Visits, ManyMessagesAreRescuedIntoANewFolder) {
  visit();
  fill(".Junk", 11);
  fill(".Junk.Old", 11);
  visit();
  move_mail(".Junk", ".Invoices");
  fs::remove_all(root_ / ".Junk.Old");
  visit();
  EXPECT_EQ(count(Label::ham), 11);
}

TEST_F(Visits, ARescueCountsAfterJunkWasRenamedInAMailboxWithAProblem) {
  add_stray_maildir();
  visit();
  fill(".Junk", 11);
  visit();
  move(".Junk", ".Spam");
  visit();
  move_mail(".Spam", ".Invoices");
  visit();
  EXPECT_EQ(count(Label::ham), 11);
}

TEST_F(Visits, ARenameTeachesNothingInAMailboxWithAProblem) {
  add_stray_maildir();
  visit();
  fill(".Work", 20);
  fill(".Spam", 11);
  visit();
  move(".Work", ".Junk.Work");
  move(".Spam", ".Rubbish");
  visit();
  EXPECT_EQ(count(Label::spam), 11);
  EXPECT_EQ(count(Label::ham), 0);
}

TEST_F(Visits, ARenameTeachesNothingWhenVisitsAreCutShortOrFail) {
  visit();
  fill(".Work", 20);
  fill(".Work.Small", 2);
  fill(".Spam", 11);
  visit();
  move(".Work", ".Junk.Work");
  move(".Work.Small", ".Junk.Work.Small");
  move(".Spam", ".Rubbish");
  visit(1);
  visit(100, {.unlistable = "Rubbish"});
  visit(100, {.unreadable = "Rubbish"});
  for (int run = 0; run < 10; ++run) visit(1);
  EXPECT_EQ(count(Label::spam), 11);
  EXPECT_EQ(count(Label::ham), 0);
  EXPECT_EQ(rows("folder_messages"), 33);
}

TEST_F(Visits, OnlyTheLessonsOfAUserWhoIsGoneAreHandedOver) {
  fs::create_directories(root_ / "cur");
  fill(".Junk", 3);
  visit();
  visit_as("clone", {"pat", "clone"});
  EXPECT_EQ(count(Label::spam), 3);
  visit_as("heir", {"clone", "heir"});
  EXPECT_EQ(count(Label::spam), 0);
}

TEST_F(Visits, AnIdentityThatManyUsersShareShowsNoRename) {
  fs::create_directories(root_ / "cur");
  fill(".Junk", 3);
  visit();
  for (int number = 0; number < 8; ++number) visit_as(fmt::format("user{}", number), {"pat"});
  visit_as("stranger", {});
  EXPECT_EQ(count(Label::spam), 3);
}

TEST_F(Visits, AMailboxThatIsCopiedAndThenRemovedCountsOnce) {
  fill(".Junk", 3);
  visit();
  visit_as("heir", {"pat", "heir"});
  DepartedUsers departed;
  departed.hand_over(teacher_, {"pat", "heir"});
  EXPECT_EQ(rows("lessons"), 6);
  departed.hand_over(teacher_, {"heir"});
  EXPECT_EQ(rows("lessons WHERE owner = 'heir'"), 3);
  EXPECT_EQ(rows("lessons"), 3);
}

TEST_F(Visits, AUserWhoHasOnlySomeOfTheSameMailInheritsNothing) {
  fill(".Junk", 3);
  fill(".Work", 3);
  visit();
  fs::remove_all(root_ / ".Work");
  visit_as("colleague", {"pat", "colleague"});
  DepartedUsers().hand_over(teacher_, {"colleague"});
  EXPECT_EQ(count(Label::spam), 3);
}

}  // namespace
}  // namespace thresher
