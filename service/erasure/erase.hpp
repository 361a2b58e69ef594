#pragma once

#include "config/settings.hpp"
#include "service/erasure/history.hpp"
#include "storage/model/rebuilding.hpp"

namespace thresher {

struct Erasure {
  std::string user;
  Owners other_names;  ///< The addresses and logins that only they have sent mail with.
  std::size_t lessons = 0;
  std::size_t list_entries = 0;  ///< Their own, and others' for their addresses.
  ErasedHistory history;
};

/// Removes all that is stored about the user with this name, address or pseudonym, and keeps the daemons from
/// storing more for `kErasureLasts`. Repeating an interrupted call completes it. Throws like `require_user`
/// for a name that is in neither history nor the lists.
Erasure erase_user(const Settings& settings, std::string_view given, Time time,
                   const ProgressReport& report = {});

}  // namespace thresher
