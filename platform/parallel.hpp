#pragma once

#include <cstddef>
#include <functional>

namespace thresher {

/// Calls `work` with each index below `count`, on every core if there are enough of them. What it throws is
/// thrown from here.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace thresher
