#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/time.hpp"
#include "mailbox/problem.hpp"
#include "service/json.hpp"

namespace thresher {

/// How one source of feedback is doing.
struct SourceReport {
  std::string kind;  ///< "maildir", "imap" or "hook".
  std::string name;  ///< Its patterns, URL or folder.
  std::size_t mailboxes = 0;
  std::optional<Time> last_event;
  std::int64_t spam = 0;  ///< Lessons that it has given, ever.
  std::int64_t ham = 0;
  std::vector<MailboxProblem> problems;  ///< The first few.
  std::size_t problem_count = 0;
};

/// The "feedback" part of the live status: {"sources": [...]}, with the members' names as keys.
Json json_of(const std::vector<SourceReport>& sources);

}  // namespace thresher
