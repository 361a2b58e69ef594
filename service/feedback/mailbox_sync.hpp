#pragma once

#include <deque>

#include "core/feedback/identity.hpp"
#include "service/feedback/decide.hpp"
#include "service/feedback/writer.hpp"

namespace thresher {

/// Brings our record of one mailbox up to date, and learns what the differences teach. Each step
/// commits a batch of changes together with their lessons, so a sync can be dropped at any point.
class MailboxSync {
 public:
  /// Lists the folders. `mailboxes` is how many share the import. `present` is the users whose mailboxes the
  /// source has now. The other arguments must outlive the sync.
  MailboxSync(FeedbackWriter& writer, Mailbox& mailbox, const MailboxName& name, std::size_t mailboxes,
              Time time, const Owners& present = {});

  /// Returns false once all is done.
  bool step();

  /// False if a change had to be left for another sync.
  bool is_complete() const { return unsettled_.empty(); }
  /// Once all is done: when to sync again for mail that will have been kept long enough.
  std::optional<Time> next_due() const { return next_due_; }

 private:
  struct Task {
    FolderDiff* folder = nullptr;
    std::span<const MessageCopy> departures;
    std::span<const Change> changes;
  };
  struct Prepared;

  std::vector<DeliveryId> identify(const Folder& folder, std::span<const ListedMessage* const> messages);
  void add_tasks();
  bool must_keep(const FolderDiff& folder) const;
  void unsettle(const FolderDiff& folder);
  void record_departures(const Task& task);
  void record_changes(const Task& task);
  std::vector<Observation> observe(const Task& task, HashKey key);
  std::map<const Change*, Prepared> prepare(const Task& task, std::span<const Wish> wishes, HashKey key);
  void read(const Task& task, std::span<const ListedMessage* const> messages, Mailbox::Extent extent,
            const Mailbox::Take& take);
  Decision decide(Transaction& transaction, const Task& task,
                  std::span<const Observation> observations) const;
  void finish();

  FeedbackWriter& writer_;
  Mailbox& mailbox_;
  const MailboxName& name_;
  Time time_;
  MailboxDiff diff_;
  std::deque<Task> tasks_;
  std::set<FolderId> unsettled_;
  bool has_unsettled_new_folder_ = false;
  std::optional<Time> next_due_;
};

}  // namespace thresher
