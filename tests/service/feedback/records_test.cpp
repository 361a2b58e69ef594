#include "tests/service/feedback/sync_fixture.hpp"

namespace thresher {
namespace {

TEST_F(Sync, ANodeThatLagsDoesNotUndoALaterMove) {
  add("cur/a:2,", "offer");
  sync();
  move("cur/a:2,", ".Junk/cur/a:2,");
  CountingMailbox mailbox(root_);
  MailboxSync lagging(source_, mailbox, name_, 1, time_);
  sync();
  move(".Junk/cur/a:2,", ".Archive/cur/a:2,");
  sync();
  while (lagging.step()) continue;
  EXPECT_EQ(labels(), (Labels{{"offer", Label::ham}}));
}

TEST_F(Sync, ANodeThatIsOvertakenWhileItReadsCountsNoCopyTwice) {
  add("cur/first:2,", "first");
  sync();
  add("cur/a:2,", "offer");
  sync();
  move("cur/a:2,", ".Junk/cur/a:2,");
  sync(100, {.before_bodies = [&] { sync(); }});
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
  EXPECT_EQ(source_.store.read().integer("SELECT SUM(copies) FROM trails"), 1);
}

TEST_F(Sync, AMessageThatGoesWhileItIsReadHoldsUpNoOtherAndTeachesLater) {
  add("cur/first:2,", "first");
  sync();
  add(".Junk/cur/a:2,", "offer");
  add(".Junk/cur/b:2,", "prize");
  sync(100, {.before_bodies = [&] { move(".Junk/cur/a:2,", ".Junk/cur/a:2,S"); }});
  EXPECT_EQ(labels(), (Labels{{"prize", Label::spam}}));
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}, {"prize", Label::spam}}));
}

TEST_F(Sync, RecordsGoWithTheMailAndItsLessonsStay) {
  fill_for_import();
  sync();
  fs::remove_all(root_ / ".Junk");
  sync();
  EXPECT_EQ(rows("folder_messages"), 6);
  time_ += days(31);
  sync();
  prune();
  EXPECT_EQ(rows("trails"), 3);
  time_ += days(31);  // The mailbox itself is no longer synced.
  prune();
  EXPECT_EQ(rows("folders") + rows("folder_messages") + rows("trails"), 0);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Sync, UnopenedMailIsLookedUpByItsTimeOfDelivery) {
  for (int age = 1; age < 5; ++age)
    add(fmt::format("cur/{}:2,", age), fmt::format("unread{}", age), days(age));
  sync();
  auto transaction = source_.store.read();
  const FolderId inbox = folders_of_mailbox(transaction, id_of(name_)).at(0).id;
  EXPECT_EQ(unopened_in_folder(transaction, inbox, time_ - days(3), time_ - days(2)).size(), 2U);
}

}  // namespace
}  // namespace thresher
