#pragma once

#include <span>

#include "daemon/http/exchange.hpp"

namespace thresher {

// Each returns the refusal, or nothing if the request may pass.

/// To prevent DNS rebinding, the request must be for localhost, an IP address or one of `hosts`.
std::optional<Response> check_host(const Request& request, std::span<const std::string> hosts);

/// The request must carry `token`, and must not come from another site's page. The token travels in a
/// header and never in a cookie, which a browser would attach by itself and share between ports.
std::optional<Response> check_caller(const Request& request, std::string_view token);

}  // namespace thresher
