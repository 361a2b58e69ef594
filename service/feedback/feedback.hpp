#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "service/feedback/report.hpp"
#include "service/scanning/filter.hpp"
#include "service/upkeep/prune.hpp"

namespace thresher {

/// Learns from users' folders until it is destroyed. Each source in the filter's settings runs on a thread of
/// low priority. Even without sources, this keeps the filter's list of mailbox owners up to date.
///
/// A move becomes a lesson like this:
///   1. inotify or the IMAP server reports a change, and `SyncScheduler` starts a `MailboxSync`.
///   2. `diff_mailbox` compares the folders with our record of them, which gives a `Change` for the message.
///   3. `decide_changes` makes a `FolderEvent` of it, and `apply_rules` says what that teaches.
///   4. `MailboxSync::read_lessons` reads the message into a `PendingLesson`.
///   5. `FeedbackWriter::commit` stores the `Lesson` and the folder's new rows in one transaction.
/// The hook reports each move itself, so it goes straight to the rules.
class Feedback {
 public:
  explicit Feedback(Filter& filter);
  ~Feedback();

  /// Safe on any thread.
  std::vector<SourceReport> report() const;

 private:
  class Runner;

  void refresh_owners();
  void prune();

  Filter& filter_;
  std::atomic<std::int64_t> erasures_checksum_ = 0;  ///< Changes when an erasure begins or ends.
  std::vector<std::unique_ptr<Runner>> runners_;
  Store store_;
  std::optional<std::int64_t> owners_checksum_;
  ExpiryClock clock_;
  Time next_pruning_;
  Periodic upkeep_;
};

}  // namespace thresher
