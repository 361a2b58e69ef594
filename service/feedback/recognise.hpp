#pragma once

#include "service/feedback/mailbox_diff.hpp"

namespace thresher {

// New UIDs and new file names make known mail look as if it had just arrived. These two steps of
// `diff_mailbox` see through that.

/// Pairs each message that has left a folder with the same one arriving there, and subtracts arrivals from
/// the diff's removals. Otherwise a renumbered message would look like half of a move.
void recognise_renumbered(MailboxDiff& diff, const ReadDeliveryIds& read_ids);

/// Sets `may_be_beyond_import`, `may_be_unmoved` and `may_be_from_unopened`. Mail that the import left out
/// was never opened, so only its time of delivery tells it apart.
void recognise_beyond_import(Store& store, MailboxDiff& diff, Duration kept_for, Time time);

}  // namespace thresher
