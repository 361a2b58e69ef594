#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// Mail that cannot be read, or not promptly. The texts can hold any bytes, and never a password.
struct MailboxProblem {
  std::string where;  ///< A path or a login.
  std::string cause;
  std::string fix;  ///< What the admin should run or change. May be empty.

  bool operator==(const MailboxProblem&) const = default;
};

/// The fix is given only if the error is a lack of permission.
MailboxProblem unreadable(const std::string& path, int error_number, const std::string& fix = "");

/// The name of the group that this process runs as.
std::string own_group();
/// The command that lets this process read all below `path`, now and in future.
std::string command_to_read(std::string_view path);
/// The command that lets this process pass through `path`.
std::string command_to_enter(std::string_view path);

}  // namespace thresher
