#pragma once

#include <gtest/gtest.h>

#include "storage/store.hpp"
#include "tests/support/scratch.hpp"

namespace thresher {

enum class DatabaseKind { sqlite, postgres };

/// A test that runs once on each database engine, on a new, empty database. PostgreSQL is the server
/// that THRESHER_TEST_POSTGRES names; tests/e2e/postgres.py starts one.
class OnEachDatabase : public testing::TestWithParam<DatabaseKind> {
 protected:
  /// The location of another new, empty database.
  std::string new_location(DatabaseKind kind);

  Scratch scratch;
  std::string location = new_location(GetParam());
  Store store{location, Access::create};
};

#define RUN_ON_EACH_DATABASE(suite)                                           \
  INSTANTIATE_TEST_SUITE_P(                                                   \
      , suite, testing::Values(DatabaseKind::sqlite, DatabaseKind::postgres), \
      [](const auto& test) { return test.param == DatabaseKind::sqlite ? "sqlite" : "postgres"; })

}  // namespace thresher
