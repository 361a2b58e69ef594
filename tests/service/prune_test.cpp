#include "service/upkeep/prune.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

TEST(ExpiryClock, FollowsAJumpForwardOnlyOnceItHasLastedADay) {
  using std::chrono::hours;
  const Time start{std::chrono::days(20'000)};
  const std::chrono::days jump{400};
  ExpiryClock clock;
  EXPECT_EQ(clock.at(start, hours(0)), start);
  EXPECT_EQ(clock.at(start + jump + hours(1), hours(1)), start + hours(1));
  EXPECT_EQ(clock.at(start + hours(2), hours(2)), start + hours(2));
  EXPECT_EQ(clock.at(start + jump + hours(25), hours(25)), start + hours(25));
  EXPECT_EQ(clock.at(start + jump + hours(26), hours(26)), start + jump + hours(26));
  EXPECT_EQ(clock.at(start + hours(27), hours(27)), start + hours(27));
}

}  // namespace
}  // namespace thresher
