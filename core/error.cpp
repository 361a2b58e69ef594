#include "core/error.hpp"

#include <cerrno>
#include <system_error>

namespace thresher {

Error as_error(const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  return {error == nullptr ? Fault::internal : error->fault(), exception.what()};
}

Error system_failure(const std::string& doing, int error_number) {
  Fault fault = Fault::io;
  if (error_number == ENOENT || error_number == ENOTDIR) fault = Fault::no_input;
  if (error_number == EACCES || error_number == EPERM) fault = Fault::permission;
  return {fault, doing + ": " + std::generic_category().message(error_number)};
}

}  // namespace thresher
