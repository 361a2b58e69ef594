#pragma once

#include <string>
#include <vector>

#include "config/setting.hpp"

namespace thresher {

struct MilterSettings {
  std::string listen = "unix:/var/spool/postfix/thresher/milter.sock";
};

std::vector<Setting> settings_table(MilterSettings& milter);

}  // namespace thresher
