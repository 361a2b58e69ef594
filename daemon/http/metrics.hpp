#pragma once

#include <string>

#include "daemon/component.hpp"

namespace thresher {

/// In Prometheus's text format. No value or label comes from mail, or names a user or a folder.
/// While the database fails, the metrics that need it are left out.
std::string metrics_of(const DaemonContext& context);

}  // namespace thresher
