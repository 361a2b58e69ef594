#pragma once

#include "core/evaluation/measures.hpp"
#include "service/evaluation/chart.hpp"

namespace thresher {

/// The ROC, score and learning curves of outcomes in date order, of which there must be some.
std::vector<Chart> spam_charts(std::span<const Outcome> outcomes, const Thresholds& thresholds);

}  // namespace thresher
