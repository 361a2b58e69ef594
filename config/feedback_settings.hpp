#pragma once

#include <string>
#include <vector>

#include "config/setting.hpp"

namespace thresher {

struct FeedbackSettings {};

std::vector<Setting> settings_table(FeedbackSettings& feedback);

}  // namespace thresher
