#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "mailbox/problem.hpp"

namespace thresher {

struct FoundMaildirs {
  /// From each one's real path to its owner, who is named after the path that matched.
  std::map<std::string, std::string> owners;
  std::vector<MailboxProblem> problems;
};

/// Expands absolute shell patterns. A symbolic link is followed only if root owns it or its owner owns
/// its target, so that no user can pass off another's mail as their own. Calls `watch` for each
/// directory in which a new match could appear, before looking there.
FoundMaildirs find_maildirs(std::span<const std::string> patterns,
                            const std::function<void(const std::string&)>& watch);

}  // namespace thresher
