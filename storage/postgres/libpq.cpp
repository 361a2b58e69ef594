#include "storage/postgres/libpq.hpp"

#include <dlfcn.h>

#include "core/error.hpp"

namespace thresher {

const Libpq& libpq() {
  static const Libpq functions = [] {
    const auto required = [](void* found) {
      if (found != nullptr) return found;
      throw Error(Fault::unavailable,
                  std::string("PostgreSQL needs libpq 14 or later (libpq5): ") + dlerror());
    };
    void* library = required(dlopen("libpq.so.5", RTLD_NOW));
#define THRESHER_LOAD(name) reinterpret_cast<decltype(&::name)>(required(dlsym(library, #name))),
    return Libpq{THRESHER_LIBPQ_FUNCTIONS(THRESHER_LOAD)};
#undef THRESHER_LOAD
  }();
  return functions;
}

}  // namespace thresher
