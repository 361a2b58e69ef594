#pragma once

#include <cstddef>
#include <functional>

namespace thresher {

/// Calls `work` with each index below `count`, in any order and perhaps on several threads at once. core/
/// starts no threads, so a caller that wants them passes `in_parallel` from platform/parallel.hpp.
using ForEachIndex = void (*)(std::size_t count, const std::function<void(std::size_t)>& work);

inline void in_sequence(std::size_t count, const std::function<void(std::size_t)>& work) {
  for (std::size_t index = 0; index < count; ++index) work(index);
}

}  // namespace thresher
