#include <gtest/gtest.h>

#include "mailbox/maildir/directory.hpp"

namespace thresher {
namespace {

TEST(MaildirDirectory, AFileSystemThatIsNotKnownAsLocalIsNotLeftToInotify) {
  const Descriptor unknown = open_directory("/proc");
  ASSERT_TRUE(unknown);
  EXPECT_FALSE(is_on_local_disk(unknown));
  EXPECT_TRUE(is_on_local_disk(open_directory("/dev/shm")));
}

}  // namespace
}  // namespace thresher
