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
  for (int look = 0; look < 2; ++look) sync();
  EXPECT_EQ(labels(), (Labels{{"junked", Label::spam}, {"rescued", Label::ham}}));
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

}  // namespace
}  // namespace thresher
