#pragma once

#include <string>

#include "daemon/component.hpp"

namespace thresher {

enum class UserNames { hidden, shown };

/// In Prometheus's text format. No value or label comes from mail, or names a folder. Users go by
/// pseudonyms, and have their names beside them only if those are `shown`.
/// While the database fails, the metrics that need it are left out.
std::string metrics_of(const DaemonContext& context, UserNames names);

}  // namespace thresher
