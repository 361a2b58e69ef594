#pragma once

#include "service/feedback/plan.hpp"

namespace thresher {

// New UIDs and new file names make mail that we know look like mail that has just arrived.

/// Pairs each message that has left a folder with the same one arriving there, and takes all arrivals off the
/// plan's losses. That must be done before anything is decided, or the leaving would pass for half of a move.
void recognise_renumbered(MailboxPlan& plan, const Identify& identify);

/// Marks the arrivals that may be mail which the import has passed over.
void recognise_passed_over(Store& store, MailboxPlan& plan, const FeedbackSettings& settings, Time time);

}  // namespace thresher
