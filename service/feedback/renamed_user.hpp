#pragma once

#include "service/feedback/mailbox_diff.hpp"
#include "service/feedback/source.hpp"

namespace thresher {

/// Finds out whether a mailbox that is being read for the first time is one that we knew at another location
/// or under another login. If so, it sets `former_mailboxes`. The `present` users still have their mailboxes,
/// so another user's that looks like theirs is only a copy.
void recognise_moved_mailbox(Store& store, MailboxDiff& diff, const MailboxName& name, const Owners& present,
                             const ReadDeliveryIds& read_ids);

/// Gives such a mailbox our latest record of it, so that it is synced as before instead of imported. If this
/// returns true, the diff is out of date.
bool take_over_records(Store& store, const MailboxDiff& diff, const MailboxName& name);

/// Makes all of one user's lessons another's. Where both have one about a message, that of `to` stays.
/// If it is cut short, calling it again finishes the job.
void hand_over_lessons(SourceContext& source, const std::string& from, const std::string& to);

}  // namespace thresher
