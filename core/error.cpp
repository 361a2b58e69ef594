#include "core/error.hpp"

#include <cerrno>
#include <new>
#include <system_error>

namespace thresher {

const char* cause_of(const std::exception& exception) {
  if (dynamic_cast<const std::bad_alloc*>(&exception) == nullptr) return exception.what();
  return "out of memory: free some, or raise this process's memory limit";
}

Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  const bool lacks_memory = dynamic_cast<const std::bad_alloc*>(&exception) != nullptr;
  return {lacks_memory ? Fault::try_again : Fault::internal, cause_of(exception)};
}

Error system_failure(const std::string& doing, int error_number) {
  Fault fault = Fault::io;
  if (error_number == ENOENT || error_number == ENOTDIR) fault = Fault::no_input;
  if (error_number == EACCES || error_number == EPERM) fault = Fault::permission;
  return {fault, doing + ": " + std::generic_category().message(error_number)};
}

}  // namespace thresher
