#pragma once

namespace thresher {

/// For a short-lived command that is about to work through many megabytes on its main thread. From now on
/// freed memory is kept, and new memory comes in huge pages where the kernel offers them, since page
/// faults would otherwise take a fifth of the time.
void keep_heap_in_huge_pages();

}  // namespace thresher
