#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <set>

#include "core/feedback/identity.hpp"
#include "core/hash_key.hpp"

namespace thresher {

/// For this long after a user is erased, nothing about them is stored. That outlasts the daemons' queues, and
/// leaves the admin time to remove the mailbox.
inline constexpr std::chrono::days kErasureLasts{1};

/// Stands in history where an erased user was named.
inline constexpr std::string_view kErasedName = "(erased)";

std::int64_t hash_of_erased(std::string_view name, HashKey key);

/// An owner with a bare name has that name in every domain. Erasing this stands for all those addresses.
inline std::string any_address_of(const std::string& owner) {
  return owner + '@';
}

/// The users who have just been erased. Only keyed hashes of their names are known.
struct ErasedUsers {
  HashKey key{};
  std::set<std::int64_t> hashes;
  const Identities* identities = nullptr;  ///< If null, no alias is followed.
  Owners owners;                           ///< Those who remain.

  bool empty() const { return hashes.empty(); }
  /// Takes a canonical name.
  bool contains(std::string_view user) const;
  /// The erased user whose address or name this is, in any spelling.
  std::optional<std::string> user_behind(std::string_view address) const;
  /// `text` with `kErasedName` for each of their names and addresses.
  std::string blanked(std::string_view text) const;
};

}  // namespace thresher
