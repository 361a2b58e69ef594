#include "platform/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <utility>

namespace thresher {

void keep_heap_in_huge_pages() {
  static bool done = false;
  if (std::exchange(done, true)) return;
  constexpr int kLargestFromHeap = 32 << 20;  // The most that glibc allows.
  constexpr int kStretch = kLargestFromHeap - (1 << 20);
  mallopt(M_MMAP_THRESHOLD, kLargestFromHeap);
  mallopt(M_TRIM_THRESHOLD, 8 * kLargestFromHeap);
  // The heap grows by three stretches that nothing has touched, and keeps them for later requests.
  void* stretches[3];
  for (void*& stretch : stretches) stretch = std::malloc(kStretch);
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  for (void* stretch : stretches) {
    madvise(reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(stretch) / page * page), kStretch,
            MADV_HUGEPAGE);
    std::free(stretch);
  }
}

}  // namespace thresher
