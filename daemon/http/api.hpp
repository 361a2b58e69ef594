#pragma once

#include <vector>

#include "daemon/component.hpp"
#include "daemon/http/exchange.hpp"

namespace thresher {

struct Endpoint {
  std::string_view method;
  std::string_view path;
  std::vector<std::string_view> parameters;
  /// May wait for the database, and throws an Error to refuse.
  Json (*answer)(const DaemonContext&, const Request&);
};

/// Everything under /api/. docs/api.md describes each.
const std::vector<Endpoint>& api_endpoints();

}  // namespace thresher
