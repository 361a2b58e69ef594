#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <span>
#include <thread>
#include <vector>

namespace thresher {

/// Calls `work` for each item, on every core if there are enough of them. What it throws is thrown from here.
template <class T, class Work>
void for_each_in_parallel(std::span<T> items, const Work& work) {
  constexpr std::size_t kShare = 64;
  std::atomic<std::size_t> next = 0;
  const auto take_shares = [&] {
    for (std::size_t at = 0; (at = next.fetch_add(kShare)) < items.size();) {
      for (T& item : items.subspan(at, std::min(kShare, items.size() - at))) work(item);
    }
  };
  const std::size_t shares = items.size() / kShare;
  const std::size_t threads =
      shares < 2 ? 1 : std::min<std::size_t>(shares, std::thread::hardware_concurrency());
  std::vector<std::future<void>> others;
  while (others.size() + 1 < threads) others.push_back(std::async(std::launch::async, take_shares));
  take_shares();
  for (auto& other : others) other.get();
}

}  // namespace thresher
