#pragma once

#include "service/feedback/mailbox_diff.hpp"
#include "service/feedback/writer.hpp"

namespace thresher {

/// Under which other users' names we have known a mailbox that is now being read for the first time.
/// The `present` users still have their mailboxes, so one that looks like theirs is a copy.
Owners former_names(Store& store, const MailboxDiff& diff, const MailboxName& name, const Owners& present,
                    const Identify& identify);

/// Makes all of one user's lessons another's. Where both have one about a message, the new name's stays.
/// If it is cut short, calling it again finishes the job.
void hand_over_lessons(FeedbackWriter& writer, const std::string& from, const std::string& to);

/// Finds the users whose mailbox was copied to another name and then removed.
class DepartedUsers {
 public:
  /// Hands their lessons to the copy's owner. Call it once the mailboxes of the `present` users have been
  /// read.
  void hand_over(FeedbackWriter& writer, const Owners& present);

 private:
  Owners present_;  ///< At the last call.
  Owners settled_;  ///< The departed who have been looked for.
};

}  // namespace thresher
