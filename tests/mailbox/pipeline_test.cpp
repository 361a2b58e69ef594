#include "mailbox/pipeline.hpp"

#include <gtest/gtest.h>

#include "tests/support/failure.hpp"
#include "tests/support/scratch.hpp"

namespace thresher {
namespace {

class MailBatch : public testing::Test {
 protected:
  static constexpr int kCount = 6000;  // More than the reader may run ahead.

  void SetUp() override {
    std::string mbox;
    for (int i = 1; i <= kCount; ++i)
      mbox += "From a@example.org Sat Jan  2 11:00:00 2027\nSubject: x\n\ntext\n\n";
    paths = {scratch.write("mbox", mbox)};
  }
  std::string name(int number) const { return paths[0] + ":" + std::to_string(number); }

  Scratch scratch;
  std::vector<std::string> paths;
};

TEST_F(MailBatch, FinishesInInputOrder) {
  int finished = 0;
  process_mail(paths, [&](MailItem& item) -> Finish {
    return [&, path = item.path] { EXPECT_EQ(path, name(++finished)); };
  });
  EXPECT_EQ(finished, kCount);
}

TEST_F(MailBatch, AFailureInTheWorkComesAfterAllThatWentBefore) {
  int finished = 0;
  const auto work = [&](MailItem& item) -> Finish {
    if (item.path == name(100)) throw Error(Fault::internal, "broken");
    return [&] { ++finished; };
  };
  EXPECT_EQ(failure_of([&] { process_mail(paths, work); }), "broken");
  EXPECT_EQ(finished, 99);
}

TEST_F(MailBatch, AFailureInFinishingStopsTheJob) {
  const auto work = [](MailItem&) -> Finish { return [] { throw Error(Fault::io, "disk full"); }; };
  EXPECT_EQ(failure_of([&] { process_mail(paths, work); }), "disk full");
}

}  // namespace
}  // namespace thresher
