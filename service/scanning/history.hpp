#pragma once

#include "storage/tables/history.hpp"

namespace thresher {

/// Newest first.
std::vector<ScanRecord> list_history(Store& store, const HistoryQuery& query);

/// The one scan with this id or queue id. Throws if there is none, or the queue id was reused.
ScanRecord scan_with_id(Store& store, const std::string& id);

}  // namespace thresher
