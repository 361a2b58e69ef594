#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace thresher {

/// Cuts a long job into as few parts of at most `most` items as can be, all of about the same size.
template <class T>
std::vector<std::span<T>> in_parts(std::span<T> all, std::size_t most) {
  std::vector<std::span<T>> parts;
  for (std::size_t left = (all.size() + most - 1) / most; left > 0; --left) {
    parts.push_back(all.first((all.size() + left - 1) / left));
    all = all.subspan(parts.back().size());
  }
  return parts;
}

}  // namespace thresher
