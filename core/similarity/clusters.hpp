#pragma once

#include <span>
#include <vector>

#include "core/similarity/sketch.hpp"

namespace thresher {

/// Groups near-copies, in linear time. Returns for each sketch the index of its group's first one, of
/// which it is itself a near-copy: a chain of small changes cannot join unrelated texts.
std::vector<std::size_t> cluster(std::span<const Sketch> sketches);

}  // namespace thresher
