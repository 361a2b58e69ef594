#pragma once

#include "core/feedback/delivery.hpp"
#include "service/feedback/mailbox_diff.hpp"

namespace thresher {

/// A change, with what the message's headers say if it was opened and is mail.
struct Observation {
  const Change* change = nullptr;
  std::optional<Delivery> delivery;
};

/// That a message is to be learnt.
struct Wish {
  const Change* change = nullptr;
  std::optional<Label> label;
  bool presumed = false;
  bool teaches_category = false;
  MessageState before;  ///< What this was decided from.

  bool operator==(const Wish&) const = default;
};

struct Decision {
  std::vector<MessageCopy> seen;
  std::vector<CopyId> replaced;  ///< The old names of some of those.
  MessageRecords messages;
  std::vector<Wish> wishes;
  std::set<DeliveryId> newcomers;  ///< For the diff's.
};

/// Puts observations in one folder to the rules, starting from the state that the transaction holds.
/// Writes nothing.
Decision decide_changes(Transaction& transaction, const MailboxName& mailbox, const MailboxDiff& diff,
                        const FolderDiff& folder, std::span<const Observation> observations,
                        const FeedbackSettings& settings, Time time);

}  // namespace thresher
