#pragma once

#include "core/erasure/erased_users.hpp"
#include "storage/tables/history.hpp"

namespace thresher {

enum class ScanErasure { untouched, blanked, dropped };

/// Takes the erased users out of the record's text. A record that they leave without a recipient is to be
/// dropped.
ScanErasure erase_from_scan(ScanRecord& scan, const ErasedUsers& erased);

struct ErasedHistory {
  std::size_t deleted = 0;
  std::size_t blanked = 0;
};

/// Does that to all of history, in several transactions.
ErasedHistory erase_from_history(Store& store, const ErasedUsers& erased);

}  // namespace thresher
