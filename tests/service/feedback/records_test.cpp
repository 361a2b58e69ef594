#include "tests/service/feedback/visits.hpp"

namespace thresher {
namespace {

TEST_F(Visits, ANodeThatLagsDoesNotUndoALaterMove) {
  add("cur/a:2,", "offer");
  visit();
  move("cur/a:2,", ".Junk/cur/a:2,");
  CountingMailbox mailbox(root_);
  Visit lagging(teacher_, mailbox, name_, 1, time_);
  visit();
  move(".Junk/cur/a:2,", ".Archive/cur/a:2,");
  visit();
  while (lagging.step()) continue;
  EXPECT_EQ(labels(), (Labels{{"offer", Label::ham}}));
}

TEST_F(Visits, RecordsGoWithTheMailAndItsLessonsStay) {
  fill_for_import();
  visit();
  fs::remove_all(root_ / ".Junk");
  visit();
  EXPECT_EQ(rows("folder_messages"), 6);
  time_ += days(31);
  visit();
  sweep();
  EXPECT_EQ(rows("trails"), 3);
  time_ += days(31);  // The mailbox itself is no longer visited.
  sweep();
  EXPECT_EQ(rows("folders") + rows("folder_messages") + rows("trails"), 0);
  EXPECT_EQ(labels(), newest_);
}

TEST_F(Visits, UnopenedMailIsLookedUpByItsTimeOfDelivery) {
  for (int age = 1; age < 5; ++age)
    add(fmt::format("cur/{}:2,", age), fmt::format("unread{}", age), days(age));
  visit();
  auto transaction = teacher_.store().read();
  const FolderId inbox = folders_of_mailbox(transaction, id_of(name_)).at(0).id;
  EXPECT_EQ(unopened_in_folder(transaction, inbox, time_ - days(3), time_ - days(2)).size(), 2U);
}

}  // namespace
}  // namespace thresher
