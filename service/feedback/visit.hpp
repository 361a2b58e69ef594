#pragma once

#include <deque>

#include "core/feedback/identity.hpp"
#include "service/feedback/decide.hpp"
#include "service/feedback/teacher.hpp"

namespace thresher {

/// Brings our record of one mailbox up to date, and learns what the differences teach. Each step
/// commits a batch of changes together with their lessons, so a visit can be dropped at any point.
class Visit {
 public:
  /// Lists the folders. `mailboxes` is how many share the import. `present` is the users whose mailboxes the
  /// source has now. The other arguments must outlive the visit.
  Visit(Teacher& teacher, Mailbox& mailbox, const MailboxName& name, std::size_t mailboxes, Time time,
        const Owners& present = {});

  /// Returns false once all is done.
  bool step();

  /// False if a change had to be left for another visit.
  bool is_complete() const { return unsettled_.empty(); }
  /// Once all is done: when to visit again for mail that will have been kept long enough.
  std::optional<Time> next_due() const { return next_due_; }

 private:
  struct Task {
    FolderPlan* folder = nullptr;
    std::span<const SeenMessage> departures;
    std::span<const Change> changes;
  };
  struct Prepared;

  std::vector<TrailId> identify(const Folder& folder, std::span<const ListedMessage* const> messages);
  void add_tasks();
  bool must_keep(const FolderPlan& folder) const;
  void unsettle(const FolderPlan& folder);
  void record_departures(const Task& task);
  void record_changes(const Task& task);
  std::vector<Observation> observe(const Task& task, HashKey key);
  std::map<const Change*, Prepared> prepare(const Task& task, std::span<const Wish> wishes, HashKey key);
  void read(const Task& task, std::span<const ListedMessage* const> messages, Mailbox::Extent extent,
            const Mailbox::Take& take);
  Decision decide(Transaction& transaction, const Task& task,
                  std::span<const Observation> observations) const;
  void finish();

  Teacher& teacher_;
  Mailbox& mailbox_;
  const MailboxName& name_;
  Time time_;
  MailboxPlan plan_;
  std::deque<Task> tasks_;
  std::set<FolderId> unsettled_;
  bool has_unsettled_new_folder_ = false;
  std::optional<Time> next_due_;
};

}  // namespace thresher
