#pragma once

#include <stop_token>

#include "core/feedback/delivery.hpp"
#include "service/categories/teach.hpp"
#include "service/feedback/report.hpp"
#include "service/scanning/filter.hpp"

namespace thresher {

/// A lesson that a user has given by handling their mail.
struct PendingLesson {
  Lesson lesson;
  bool presumed = false;         ///< As in `RuleOutcome`.
  std::optional<ScanId> scan;    ///< What the message's header claims.
  bool may_be_restored = false;  ///< As in `RuleOutcome`.
};

/// One source's way to the database, the live model and the status. It belongs to the source's thread;
/// only `report` is for others.
class FeedbackWriter {
 public:
  FeedbackWriter(Filter& filter, std::string kind, std::string name, std::stop_token stop);

  const Settings& settings() const { return *settings_; }
  Store& store() { return store_; }
  const std::stop_token& stop() const { return stop_; }
  /// Throws once the source is to stop.
  void check_stop() const;

  /// Learns the lessons in order, and commits them along with whatever else the transaction holds.
  void commit(Transaction& transaction, HashKey key, std::vector<PendingLesson> lessons,
              std::vector<CategoryLesson> categories = {});

  /// For when the source has nothing to do: gives back the memory that a long job has left unused.
  void rest();

  /// Reads what earlier runs of the daemon have done.
  void recall_totals();
  /// Logs the problems that are new.
  void set_state(std::size_t mailboxes, std::vector<MailboxProblem> problems);
  /// Why the whole source is held up. Empty if it is not.
  void set_failure(const std::string& cause) { failure_.exchange(cause); }
  SourceReport report() const;

 private:
  Filter& filter_;
  std::shared_ptr<const Settings> settings_;
  std::string kind_;
  std::stop_token stop_;
  Store store_;
  std::size_t learnt_since_trim_ = 0;
  Guarded<SourceReport> report_;
  Guarded<std::string> failure_;
};

}  // namespace thresher
