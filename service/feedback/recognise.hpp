#pragma once

#include "service/feedback/mailbox_diff.hpp"

namespace thresher {

// New UIDs and new file names make mail that we know look like mail that has just arrived.

/// Pairs each message that has left a folder with the same one arriving there, and takes all arrivals off the
/// diff's losses. That must be done before anything is decided, or the leaving would pass for half of a move.
void recognise_renumbered(MailboxDiff& diff, const Identify& identify);

/// MessageFlags the arrivals that may be mail which the import has passed over.
void recognise_passed_over(Store& store, MailboxDiff& diff, const FeedbackSettings& settings, Time time);

}  // namespace thresher
