#pragma once

#include <functional>
#include <string>

#include "core/classify/summary.hpp"

namespace thresher {

/// Hears how much of a long job is done.
using ProgressReport = std::function<void(std::size_t done, std::size_t total)>;

/// Rebuilds the model from the stored lessons and swaps it in, in one transaction. Others go on scoring
/// and learning until then, and what they learn meanwhile is carried over.
Totals retrain(const std::string& database, const ProgressReport& report = {});

}  // namespace thresher
