#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/file.h>

#include "platform/descriptor.hpp"
#include "storage/store.hpp"
#include "tests/support/scratch.hpp"

namespace thresher {
namespace {

class SharingSqlite : public testing::Test {
 protected:
  SharingSqlite() { store.read(); }

  static void add_row(Transaction& transaction) {
    transaction.run("INSERT INTO tallies VALUES (1, 1, 1, 1, 1)");
  }
  static std::int64_t rows_in(Store& store) { return store.read().integer("SELECT COUNT(*) FROM tallies"); }
  bool others_could_write() const {
    const Descriptor log(open((path + "-wal").c_str(), O_RDONLY));
    return flock(log.get(), LOCK_EX | LOCK_NB) == 0;
  }

  Scratch scratch;
  std::string path = scratch.path() / "shared.db";
  Store store{path, Access::create};
};

TEST_F(SharingSqlite, EachKindOfWriterHasTheTurnUntilItEnds) {
  Store other(path, Access::existing);
  for (const auto begin : {&Store::write, &Store::append}) {
    const auto reading = other.read();
    EXPECT_TRUE(others_could_write());
    {
      const auto abandoned = (store.*begin)();
      EXPECT_FALSE(others_could_write());
    }
    EXPECT_TRUE(others_could_write());
    (store.*begin)().commit();
  }
}

TEST_F(SharingSqlite, AWriteKeepsNoOpenConnectionWaiting) {
  Store other(path, Access::existing);
  EXPECT_EQ(rows_in(other), 0);
  auto transaction = store.write();
  add_row(transaction);
  EXPECT_EQ(rows_in(other), 0);
  transaction.commit();
  EXPECT_EQ(rows_in(other), 1);
}

}  // namespace
}  // namespace thresher
