#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// Maps addresses and login names to users.
class Identities {
 public:
  Identities() = default;
  /// From the text of an alias map. Throws an Error that names the line at fault.
  explicit Identities(std::string_view alias_map);

  /// The canonical name: the same for all of one user's addresses, and `printable`.
  std::string user_of(std::string_view address) const;
};

}  // namespace thresher
