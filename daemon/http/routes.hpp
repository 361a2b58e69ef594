#pragma once

#include "daemon/component.hpp"
#include "daemon/http/exchange.hpp"

namespace thresher {

/// The `Dispatch` of the daemon's web server.
std::variant<Response, Work> route(const DaemonContext& context, const Request& request,
                                   std::string_view token);

}  // namespace thresher
