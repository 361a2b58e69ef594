#pragma once

#include <chrono>

namespace thresher {

using Duration = std::chrono::seconds;
using Time = std::chrono::sys_seconds;

}  // namespace thresher
