#pragma once

#include "service/feedback/mailbox_diff.hpp"
#include "service/feedback/source.hpp"

namespace thresher {

/// For a mailbox that is being read for the first time, returns the users who used to own it. That
/// includes its own user if only its location has changed. The other `present` users still have their
/// mailboxes, so one that looks like theirs is only a copy.
Owners former_owners(Store& store, const MailboxDiff& diff, const MailboxName& name, const Owners& present,
                     const ReadDeliveryIds& read_ids);

/// Makes all of one user's lessons another's. Where both have one about a message, that of `to` stays.
/// If it is cut short, calling it again finishes the job.
void hand_over_lessons(SourceContext& source, const std::string& from, const std::string& to);

}  // namespace thresher
