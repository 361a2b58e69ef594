#include "core/error.hpp"

#include <gmock/gmock.h>

#include <new>

namespace thresher {
namespace {

TEST(Errors, LackOfMemoryIsSaidInWordsAndIsWorthAnotherTry) {
  const Error error = as_error(std::bad_alloc());
  EXPECT_THAT(error.what(), testing::StartsWith("out of memory"));
  EXPECT_EQ(error.fault(), Fault::try_again);
}

}  // namespace
}  // namespace thresher
