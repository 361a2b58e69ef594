#pragma once

#include "core/feedback/identity.hpp"
#include "storage/store.hpp"

namespace thresher {

/// The canonical name of a user who has lessons, category lessons or a known mailbox. Such a name stands for
/// itself, even if an alias forwards its mail. Throws if there is no such user, and suggests a near name.
std::string require_user(Transaction& transaction, const Identities& identities, std::string_view given);

}  // namespace thresher
