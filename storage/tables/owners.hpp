#pragma once

#include "core/feedback/identity.hpp"
#include "storage/store.hpp"

namespace thresher {

/// The users whose mailboxes any node has learnt from. The milter needs them to tell whose mail it has.
Owners stored_owners(Transaction& transaction);
/// Changes whenever the set does.
std::int64_t owners_checksum(Transaction& transaction);

/// Adds the user, or notes that they still have a mailbox. One who has just been erased is not added.
void note_owner(Transaction& transaction, const std::string& user, Time time);
void delete_owner(Transaction& transaction, const std::string& user);
void delete_owners_unseen_since(Transaction& transaction, Time time);

}  // namespace thresher
