#include "core/feedback/identity.hpp"

#include "core/text/printable.hpp"

namespace thresher {

Identities::Identities(std::string_view /*alias_map*/) {}

std::string Identities::user_of(std::string_view address) const {
  return printable(address);
}

}  // namespace thresher
