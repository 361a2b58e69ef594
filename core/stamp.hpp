#pragma once

#include "core/classify/verdict.hpp"
#include "core/scan_id.hpp"

namespace thresher {

/// What a message's X-Thresher header says of its scan. A sender can forge it in mail that skips the milter.
struct Stamp {
  ScanId id{};
  Verdict verdict = Verdict::unsure;
  double probability = 0;
};

/// The header rounds the probability to four decimals.
inline constexpr double kStampRounding = 0.00005;

}  // namespace thresher
