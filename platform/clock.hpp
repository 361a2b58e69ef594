#pragma once

#include "core/time.hpp"

namespace thresher {

inline Time now() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

}  // namespace thresher
