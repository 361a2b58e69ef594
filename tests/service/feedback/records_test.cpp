#include "tests/service/feedback/sync_fixture.hpp"

namespace thresher {
namespace {

TEST_F(Sync, ANodeThatLagsDoesNotUndoALaterMove) {
  add("cur/a:2,", "offer");
  sync();
  move("cur/a:2,", ".Junk/cur/a:2,");
  CountingMailbox mailbox(root_);
  MailboxSync lagging(writer_, mailbox, name_, 1, time_);
  sync();
  move(".Junk/cur/a:2,", ".Archive/cur/a:2,");
  sync();
  while (lagging.step()) continue;
  EXPECT_EQ(labels(), (Labels{{"offer", Label::ham}}));
}

TEST_F(Sync, RecordsGoWithTheMailAndItsLessonsStay) {
  fill_for_import();
  sync();
  fs::remove_all(root_ / ".Junk");
  sync();
  EXPECT_EQ(rows("folder_messages"), 6);
  time_ += days(31);
  sync();
  sweep();
  EXPECT_EQ(rows("trails"), 3);
  time_ += days(31);  // The mailbox itself is no longer synced.
  sweep();
  EXPECT_EQ(rows("folders") + rows("folder_messages") + rows("trails"), 0);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Sync, UnopenedMailIsLookedUpByItsTimeOfDelivery) {
  for (int age = 1; age < 5; ++age)
    add(fmt::format("cur/{}:2,", age), fmt::format("unread{}", age), days(age));
  sync();
  auto transaction = writer_.store().read();
  const FolderId inbox = folders_of_mailbox(transaction, id_of(name_)).at(0).id;
  EXPECT_EQ(unopened_in_folder(transaction, inbox, time_ - days(3), time_ - days(2)).size(), 2U);
}

}  // namespace
}  // namespace thresher
