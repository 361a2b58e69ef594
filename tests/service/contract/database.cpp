#include "tests/service/contract/database.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/error.hpp"
#include "storage/postgres/postgres.hpp"

namespace thresher {

std::string OnEachDatabase::new_location(DatabaseKind kind) {
  static int count = 0;
  const std::string name = "test_" + std::to_string(getpid()) + "_" + std::to_string(++count);
  if (kind == DatabaseKind::sqlite) return scratch.path() / (name + ".db");
  const char* server = std::getenv("THRESHER_TEST_POSTGRES");
  if (server == nullptr)
    throw Error(Fault::config, "run this test with ctest, which starts PostgreSQL for it");
  open_postgres(server)->run("CREATE SCHEMA " + name, {}, 1, {});
  return server + ("?options=-csearch_path%3D" + name);
}

}  // namespace thresher
