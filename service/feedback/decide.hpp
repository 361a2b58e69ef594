#pragma once

#include "core/feedback/delivery.hpp"
#include "service/feedback/plan.hpp"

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
  Trail before;  ///< What this was decided from.

  bool operator==(const Wish&) const = default;
};

struct Decision {
  std::vector<SeenMessage> seen;
  std::vector<SeenId> replaced;  ///< The old names of some of those.
  Trails trails;
  std::vector<Wish> wishes;
  std::set<TrailId> newcomers;  ///< For the plan's.
};

/// Puts observations in one folder to the rules, starting from the state that the transaction holds.
/// Writes nothing.
Decision decide_changes(Transaction& transaction, const MailboxName& mailbox, const MailboxPlan& plan,
                        const FolderPlan& folder, std::span<const Observation> observations,
                        const FeedbackSettings& settings, Time time);

}  // namespace thresher
