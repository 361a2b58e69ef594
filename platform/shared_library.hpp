#pragma once

#include <dlfcn.h>

#include <string>

#include "core/error.hpp"

namespace thresher {

/// A library that few sites or commands need, and that would slow every start if it were linked. It stays
/// loaded.
class SharedLibrary {
 public:
  /// `need` begins the error if the library or one of its functions is missing.
  SharedLibrary(const char* file, const char* need)
      : need_(need), handle_(required(dlopen(file, RTLD_NOW))) {}

  void* function(const char* name) const { return required(dlsym(handle_, name)); }

 private:
  void* required(void* found) const {
    if (found == nullptr) throw Error(Fault::unavailable, std::string(need_) + ": " + dlerror());
    return found;
  }

  const char* need_;
  void* handle_;
};

// For a list of functions: the members of a struct, and their values from a SharedLibrary `library`.
#define THRESHER_DECLARE_FUNCTION(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses)
#define THRESHER_LOAD_FUNCTION(name) reinterpret_cast<decltype(&::name)>(library.function(#name)),

}  // namespace thresher
