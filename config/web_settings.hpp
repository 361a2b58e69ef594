#pragma once

#include <string>
#include <vector>

#include "config/setting.hpp"

namespace thresher {

struct WebSettings {};

std::vector<Setting> settings_table(WebSettings& web);

}  // namespace thresher
