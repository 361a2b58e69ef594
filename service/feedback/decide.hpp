#pragma once

#include "core/feedback/delivery.hpp"
#include "service/feedback/mailbox_diff.hpp"

namespace thresher {

/// A change, with what the message's headers say. They are missing if it was not opened or is not mail.
struct ChangeWithHeaders {
  const Change* change = nullptr;
  std::optional<Delivery> headers;
};

/// The stored rows that a batch of changes concerns.
struct StoredRows {
  std::map<CopyId, MessageCopy> copies;
  MessageRecords messages;
  std::set<ScanId> pulled;  ///< Looked up only for Junk.

  bool operator==(const StoredRows&) const = default;
};

/// What to store and to learn for one change.
struct Decision {
  const Change* change = nullptr;
  MessageCopy copy;
  std::optional<CopyId> replaces;  ///< The stored row of the same copy under its old name.
  /// None if the message's headers were not read. The members below are then blank.
  DeliveryId delivery = DeliveryId::none;
  MessageRecord message;
  RuleOutcome outcome;
};

/// Where and when a batch of changes took place.
struct BatchContext {
  const MailboxName& mailbox;
  const MailboxDiff& diff;
  const FolderDiff& folder;
  const std::set<DeliveryId>& new_marked_spam;  ///< From the outcomes of this sync's earlier batches.
  Duration kept_for;
  Time time;
};

StoredRows stored_rows(Transaction& transaction, const BatchContext& context,
                       std::span<const ChangeWithHeaders> changes);

/// Turns each change into a `FolderEvent` and applies the rules to it, in order. It writes nothing.
std::vector<Decision> decide_changes(Transaction& transaction, const BatchContext& context, StoredRows rows,
                                     std::span<const ChangeWithHeaders> changes);

void save_decisions(Transaction& transaction, const FolderRecord& folder,
                    std::span<const Decision> decisions);

}  // namespace thresher
