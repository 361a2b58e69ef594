#include "core/mail/digest.hpp"

#include <xxhash.h>

#include <bit>

#include "core/text/ascii.hpp"

namespace thresher {

// Message-ID is left out because servers add it, and the domains of addresses because servers rewrite them.
Digest digest_of(const Message& message, HashKey key) {
  std::string identity;
  const auto add = [&](std::string_view text) {
    for (const char c : text) {
      if (!ascii::is_blank(c)) identity += c;
    }
    identity += '\n';
  };
  const auto add_local_part = [&](std::string_view address) { add(address.substr(0, address.rfind('@'))); };
  add(untagged_subject(message));
  add(message.header("date"));
  for (const std::string_view name : {"from", "to"}) {
    const std::string_view value = message.header(name);
    const std::vector<std::string> addresses = addresses_in(value);
    // A bare user name is no address until a server adds its domain.
    add_local_part(addresses.empty() ? ascii::lower(value.substr(0, value.find_first_of(" ,")))
                                     : addresses.front());
  }
  identity += std::to_string(message.body_hash);
  return std::bit_cast<Digest>(
      XXH3_128bits_withSeed(identity.data(), identity.size(), static_cast<std::uint64_t>(key)));
}

}  // namespace thresher
