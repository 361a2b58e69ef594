#pragma once

#include "core/erasure/erased_users.hpp"
#include "storage/store.hpp"

// Whatever writes a user's name looks here in the same transaction, so that it cannot undo an erasure.
namespace thresher {

/// Once this is committed, no transaction that has missed it is still open.
void note_erasure(Transaction& transaction, const Owners& names, Time time);

/// Those whose erasure still lasts at `time`. This is enough for `ErasedUsers::contains`.
ErasedUsers erased_users(Transaction& transaction, Time time);
/// The same, with all that it takes to recognise their addresses. `identities` must outlive the result.
ErasedUsers erased_users(Transaction& transaction, Time time, const Identities& identities);
/// Throws if the user is among them.
void require_not_erased(Transaction& transaction, const std::string& user, Time time);

void delete_past_erasures(Transaction& transaction, Time time);

}  // namespace thresher
