#pragma once

#include "service/json.hpp"
#include "storage/tables/tallies.hpp"

namespace thresher {

/// What the charts show: verdicts by hour and by score, the thresholds as scores, and the error rates.
/// Hours and scores without mail are left out.
Json statistics_of(const Tallies& tallies, const Thresholds& thresholds);

}  // namespace thresher
