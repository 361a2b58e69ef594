#pragma once

#include "config/settings.hpp"
#include "core/feedback/identity.hpp"
#include "storage/store.hpp"

// From a name that somebody typed to the canonical name of a user. Each throws if the name is empty.
namespace thresher {

/// For judging and learning, where the user may be new. The error names the `option` that was given.
std::string resolve_user(const Identities& identities, const Owners& owners, std::string_view given,
                         std::string_view option);
/// The same with the owners that the database knows. It need not exist yet.
std::string resolve_user(const Settings& settings, std::string_view given, std::string_view option);

/// For listing and forgetting. Takes the name or pseudonym of a user who has lessons, sent mail or a known
/// mailbox. Such a name stands for itself, even if an alias forwards its mail. Throws if there is no such
/// user.
std::string require_user(Store& store, const Identities& identities, std::string_view given);

}  // namespace thresher
