#include "tests/service/feedback/sync_fixture.hpp"

namespace thresher {
namespace {

TEST_F(Sync, ARestoreThatAlsoDeletesReversesNothing) {
  add("cur/a:2,", "junked", days(2));
  add(".Junk/cur/b:2,", "rescued", days(3));
  sync();
  move("cur/a:2,", ".Junk/cur/a:2,");
  move(".Junk/cur/b:2,", "cur/b:2,");
  sync();
  for (const char* file : {".Junk/cur/a:2,", "cur/b:2,"}) fs::remove(root_ / file);
  restore("cur/a:2,", "junked", days(2));
  restore(".Junk/cur/b:2,", "rescued", days(3));
  for (int run = 0; run < 2; ++run) sync();
  EXPECT_EQ(labels(), (Labels{{"junked", Label::spam}, {"rescued", Label::ham}}));
}

TEST_F(Sync, ARestoreOfMarkedSpamThatWasJunkedUnopenedIsNoRescue) {
  const std::string flag = "X-Thresher: spam\n";
  add("cur/a:2,S", "offer", days(2), flag);
  sync();
  move("cur/a:2,S", ".Junk/cur/a:2,S");
  sync();
  fs::remove(root_ / ".Junk/cur/a:2,S");
  restore("cur/a:2,S", "offer", days(2), flag);
  sync();
  EXPECT_EQ(count(Label::ham), 0);
}

TEST_F(Sync, ARestoreOfOldKeywordsReversesNothing) {
  scratch_.write("pat/.Junk/dovecot-keywords", "0 $Junk\n1 $NotJunk\n");
  add(".Junk/cur/a:2,a", "mistake", days(2));
  sync();
  move(".Junk/cur/a:2,a", ".Junk/cur/a:2,b");
  sync();
  fs::remove(root_ / ".Junk/cur/a:2,b");
  restore(".Junk/cur/a:2,a", "mistake", days(2));
  sync();
  EXPECT_EQ(labels(), (Labels{{"mistake", Label::ham}}));
}

TEST_F(Sync, ARestoreAfterJunkWasEmptiedReversesNothing) {
  add(".Junk/cur/a:2,", "offer", days(2));
  sync();
  fs::remove(root_ / ".Junk/cur/a:2,");
  sync();
  time_ += days(1);
  add("cur/b:2,", "offer", days(3));
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(Sync, ARestoreOfHardLinksReversesNothing) {
  time_ += days(1);  // So that no file is dated back.
  sync();
  add("cur/a:2,", "offer");
  sync();
  fs::create_hard_link(root_ / "cur/a:2,", scratch_.path() / "backup");
  move("cur/a:2,", ".Junk/cur/a:2,");
  sync();
  fs::remove(root_ / ".Junk/cur/a:2,");
  sync();
  time_ += days(1);
  fs::create_hard_link(scratch_.path() / "backup", root_ / "cur/b:2,");
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

// Spam that a user junked lies in the inbox again, and no longer in Junk.
class RestoredSpam : public Sync {
 protected:
  RestoredSpam() {
    for (const char* folder : {".Archive", ".Trash"}) fs::create_directories(root_ / folder / "cur");
    add("cur/a:2,", "offer", days(2));
    sync();
    move("cur/a:2,", ".Junk/cur/a:2,");
    sync();
    fs::remove(root_ / ".Junk/cur/a:2,");
    restore("cur/a:2,", "offer", days(2));
    sync();
    fs::remove(root_ / "tmp");  // From here on, no file looks restored.
    time_ += days(1);
  }
};

TEST_F(RestoredSpam, IsNotRescuedByDeletingItAndUndoingThat) {
  move_mail(".", ".Trash");
  sync();
  move_mail(".Trash", ".");
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(RestoredSpam, IsNotRescuedByFilingItWithCopyAndExpunge) {
  time_ += days(1);
  add(".Archive/cur/b:2,", "offer", days(4));
  sync();
  move("cur/a:2,", "cur/a:2,T");
  sync();
  fs::remove(root_ / "cur/a:2,T");
  for (int run = 0; run < 2; ++run) sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

TEST_F(RestoredSpam, TeachesWhenItIsJunkedAgain) {
  forget_all();
  fs::remove(root_ / "cur/a:2,");
  add(".Junk/cur/b:2,", "offer", days(3));
  sync();
  EXPECT_EQ(labels(), (Labels{{"offer", Label::spam}}));
}

}  // namespace
}  // namespace thresher
