#pragma once

#include "core/classify/tuning.hpp"
#include "core/features/sender_claim.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

/// What a sender's earlier good mail says about a message that claims to be theirs.
struct Reputation {
  /// Added to the score. It is negative if the message is proven theirs, and positive if they normally prove
  /// their mail and it does not.
  double weight = 0;
  /// It is not proven, although enough of their good mail was, and none of it was not.
  bool breaks_habit = false;
};

Reputation reputation_of(const SenderClaim& claim, const EntrySource& entries,
                         const Tuning& tuning = kTuning);

}  // namespace thresher
