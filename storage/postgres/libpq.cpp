#include "storage/postgres/libpq.hpp"

namespace thresher {

const Libpq& libpq() {
  static const Libpq functions = [] {
    const SharedLibrary library("libpq.so.5", "PostgreSQL needs libpq 14 or later (libpq5)");
    return Libpq{THRESHER_LIBPQ_FUNCTIONS(THRESHER_LOAD_FUNCTION)};
  }();
  return functions;
}

}  // namespace thresher
