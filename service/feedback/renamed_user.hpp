#pragma once

#include "service/feedback/plan.hpp"
#include "service/feedback/teacher.hpp"

namespace thresher {

/// Under which other users' names we have known a mailbox that is now being read for the first time.
/// The `present` users still have their mailboxes, so one that looks like theirs is a copy.
Owners former_names(Store& store, const MailboxPlan& plan, const MailboxName& name, const Owners& present,
                    const Identify& identify);

/// Makes all of one user's lessons another's. Where both have one about a message, the new name's stays.
/// If it is cut short, calling it again finishes the job.
void hand_over_lessons(Teacher& teacher, const std::string& from, const std::string& to);

}  // namespace thresher
