#include "core/error.hpp"

#include <cerrno>
#include <system_error>

namespace thresher {

Error system_failure(const std::string& doing, int error_number) {
  Fault fault = Fault::io;
  if (error_number == ENOENT || error_number == ENOTDIR) fault = Fault::no_input;
  if (error_number == EACCES || error_number == EPERM) fault = Fault::permission;
  return {fault, doing + ": " + std::generic_category().message(error_number)};
}

}  // namespace thresher
