#pragma once

#include <deque>

#include "core/feedback/identity.hpp"
#include "service/feedback/decide.hpp"
#include "service/feedback/source.hpp"

namespace thresher {

/// Brings our record of one mailbox up to date, and learns what the differences teach. Each step
/// commits a batch of changes together with their lessons, so a sync can be dropped at any point.
class MailboxSync {
 public:
  /// Compares the mailbox with our record of it. The source has `mailbox_count` mailboxes, which share the
  /// import and belong to `owners`. The first three arguments must outlive the sync.
  MailboxSync(SourceContext& source, Mailbox& mailbox, const MailboxName& name, std::size_t mailbox_count,
              Time time, const Owners& owners = {});

  /// Returns false once all is done.
  bool step();

  /// False if a change had to be left for another sync.
  bool is_complete() const { return unfinished_.empty(); }
  /// When to sync again for mail that will have been kept long enough. It is set by the last step.
  std::optional<Time> next_due() const { return next_due_; }

 private:
  /// One transaction's work in one folder: either departures or changes.
  struct Batch {
    const FolderDiff* folder = nullptr;
    std::span<const MessageCopy> departures;
    std::span<const Change> changes;
  };

  ReadDeliveryIds delivery_id_reader();
  void add_batches();
  void record_departures(const Batch& batch);
  bool record_changes(const Batch& batch);
  std::vector<ChangeWithHeaders> read_headers(const Batch& batch, HashKey key);
  PendingLessons read_lessons(const FolderDiff& folder, std::vector<Decision>& decisions, HashKey key);
  void read(const FolderDiff& folder, std::span<const ListedMessage* const> messages, Mailbox::Extent extent,
            const Mailbox::Receiver& receive);
  void read_sent_folder(FolderDiff& folder);
  void leave_unfinished(const FolderDiff& folder);
  bool must_keep_record(const FolderDiff& folder) const;
  void finish();

  SourceContext& source_;
  Mailbox& mailbox_;
  const MailboxName& name_;
  const Time time_;
  MailboxDiff diff_;
  std::deque<Batch> batches_;
  std::set<DeliveryId> new_marked_spam_;
  std::set<FolderId> awaiting_departures_;  ///< The next sync must list these folders whole.
  std::set<FolderId> unfinished_;
  bool has_unfinished_new_folder_ = false;
  std::optional<Time> next_due_;
};

}  // namespace thresher
