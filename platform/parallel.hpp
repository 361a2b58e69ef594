#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace thresher {

/// Calls `work` with each index below `count`, on every core if there are enough of them. What it throws is
/// thrown from here.
inline void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kShare = 64;
  std::atomic<std::size_t> next = 0;
  const auto take_shares = [&] {
    for (std::size_t first = 0; (first = next.fetch_add(kShare)) < count;) {
      for (std::size_t index = first; index < std::min(first + kShare, count); ++index) work(index);
    }
  };
  const std::size_t shares = count / kShare;
  const std::size_t threads =
      shares < 2 ? 1 : std::min<std::size_t>(shares, std::thread::hardware_concurrency());
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, take_shares));
  take_shares();
  for (auto& other : others) other.get();
}

}  // namespace thresher
