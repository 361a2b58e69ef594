#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mailbox/problem.hpp"
#include "platform/guarded.hpp"
#include "service/json.hpp"
#include "storage/tables/folders.hpp"

namespace thresher {

/// The reports by mail that have taught nothing since the daemon started.
struct UnusedReports {
  std::size_t count = 0;
  std::vector<std::pair<std::string, std::string>> latest;  ///< Queue id and cause.
};

/// How one source of feedback is doing.
struct SourceReport {
  std::string kind;  ///< "maildir", "imap", "hook" or "reports".
  std::string name;  ///< Its patterns, URL, folder or addresses.
  std::size_t mailboxes = 0;
  SourceTotals totals;
  std::vector<MailboxProblem> problems;  ///< The first few.
  std::size_t problem_count = 0;
  std::optional<UnusedReports> unused;  ///< Only for reports. These are no fault of the source.
};

/// The "feedback" part of the live status.
Json json_of(const std::vector<SourceReport>& sources);

/// Keeps a source's report up to date. Safe on any thread.
class SourceStatus {
 public:
  SourceStatus(const std::string& kind, std::string name)
      : kind_(kind), report_(SourceReport{kind, std::move(name)}) {}

  const std::string& kind() const { return kind_; }
  void set_totals(const SourceTotals& totals);
  /// Logs the problems that are new.
  void set_mailboxes(std::size_t count, std::vector<MailboxProblem> problems);
  /// Says why the whole source is held up. An empty cause clears that.
  void set_failure(const std::string& cause) { failure_.exchange(cause); }
  SourceReport report() const;

 private:
  const std::string kind_;
  Guarded<SourceReport> report_;
  Guarded<std::string> failure_;
};

}  // namespace thresher
