#pragma once

#include <fmt/core.h>

#include <cmath>
#include <string>

namespace thresher {

/// "99.50%". Only a share of exactly 0 or 1 reads as 0% or 100%; one that is close reads "<0.01%" or
/// ">99.99%".
inline std::string format_percent(double share, int decimals = 0) {
  const double step = std::pow(10, -decimals);
  const double percent = 100 * share;
  if (share > 0 && percent < step) return fmt::format("<{:.{}f}%", step, decimals);
  if (share < 1 && percent > 100 - step) return fmt::format(">{:.{}f}%", 100 - step, decimals);
  return fmt::format("{:.{}f}%", percent, decimals);
}

}  // namespace thresher
