#include "core/location.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

TEST(Location, IsShownWithoutItsPassword) {
  EXPECT_EQ(shown_location("postgresql://u:secret@db:5432/t"), "postgresql://db:5432/t");
  EXPECT_EQ(shown_location("postgresql://db/t?password=secret"), "postgresql://db/t");
  EXPECT_EQ(shown_location("postgresql://u:se@c/ret@db/t"), "postgresql://db/t");
  EXPECT_EQ(shown_location("postgresql://db/t?password=se@cret"), "postgresql://...");
  EXPECT_EQ(shown_location("/var/a@b.db"), "/var/a@b.db");
}

}  // namespace
}  // namespace thresher
