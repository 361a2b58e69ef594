#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/origin/proof.hpp"
#include "core/origin/trace.hpp"

namespace thresher {

/// What our own server has checked.
struct Authentication {
  struct Check {
    std::string method;
    std::string result;
    std::string domain;  ///< The organisational domain that DKIM, SPF or DMARC checked. May be empty.
  };

  std::vector<Check> checks;
  Proof proof = Proof::unchecked;
};

/// Reads the Authentication-Results of the server named `authserv_id`, and its Received-SPF. Without an id,
/// it reads nothing. `sender_domain` is the organisational domain in From.
Authentication authentication_of(const Trace& trace, std::string_view sender_domain,
                                 std::string_view authserv_id);

}  // namespace thresher
