#include "core/text/percent.hpp"

#include <gtest/gtest.h>

namespace thresher {
namespace {

TEST(Percent, OnlyNoneAndAllReadAsZeroAndAHundred) {
  EXPECT_EQ(format_percent(0), "0%");
  EXPECT_EQ(format_percent(0.004), "<1%");
  EXPECT_EQ(format_percent(0.99), "99%");
  EXPECT_EQ(format_percent(0.996), ">99%");
  EXPECT_EQ(format_percent(0.996, 2), "99.60%");
  EXPECT_EQ(format_percent(0.00001, 2), "<0.01%");
  EXPECT_EQ(format_percent(1, 2), "100.00%");
}

}  // namespace
}  // namespace thresher
