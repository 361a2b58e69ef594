#pragma once

#include <cstdint>
#include <map>

#include "core/time.hpp"

namespace thresher {

/// What became of the mail of some period.
struct TrafficCounts {
  std::int64_t scanned = 0;
  std::int64_t caught = 0;  ///< Marked as spam, and not called good since.
  std::int64_t missed = 0;  ///< Not marked, and then called spam.

  void add(const TrafficCounts& other, int step = 1) {
    scanned += step * other.scanned;
    caught += step * other.caught;
    missed += step * other.missed;
  }
};

/// By the start of the hour. Hours without mail are absent.
using HourlyTraffic = std::map<Time, TrafficCounts>;

}  // namespace thresher
