#pragma once

#include <string>

namespace thresher {

/// Mail that cannot be read, or not promptly. The texts can hold any bytes, and never a password.
struct MailboxProblem {
  std::string where;  ///< A path or a login.
  std::string cause;
  std::string fix;  ///< What the admin should run or change. May be empty.

  bool operator==(const MailboxProblem&) const = default;
};

}  // namespace thresher
