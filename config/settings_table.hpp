#pragma once

#include "config/setting.hpp"
#include "config/settings.hpp"

namespace thresher {

/// Every key, in the order of the reference.
std::vector<Setting> settings_table(Settings& settings);

}  // namespace thresher
