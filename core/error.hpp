#pragma once

#include <stdexcept>
#include <string>

namespace thresher {

/// What kind of thing went wrong. The values are the exit codes of sysexits.h.
enum class Fault {
  usage = 64,
  bad_data = 65,
  no_input = 66,
  unavailable = 69,
  internal = 70,
  cannot_create = 73,
  io = 74,
  try_again = 75,
  permission = 77,
  config = 78,
};

/// The one exception that Thresher throws. Its text names the cause and is fit to show to an admin.
class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& what) : std::runtime_error(what), fault_(fault) {}
  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// The text of any exception, fit to show to an admin. It takes no memory.
const char* cause_of(const std::exception& exception);

/// Lack of memory becomes a `Fault::try_again`, and any other foreign exception a `Fault::internal`.
Error as_error(const std::exception& exception);

/// An error for a failed system call: "`doing`: No such file or directory".
Error system_failure(const std::string& doing, int error_number);

}  // namespace thresher
