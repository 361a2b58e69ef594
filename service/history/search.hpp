#pragma once

#include "core/mail/message.hpp"
#include "storage/tables/history.hpp"

namespace thresher {

/// Newest first.
std::vector<ScanRecord> list_history(Store& store, const HistoryQuery& query);

/// The one scan with this id or queue id. Throws if there is none, or the queue id was reused.
ScanRecord scan_with_id(Store& store, const std::string& id);

/// Less than this can be chance, given the size of a sketch.
inline constexpr double kLeastResemblance = 0.15;

struct SimilarScan {
  ScanRecord scan;
  double resemblance = 0;
};

/// The messages in history that share text with this one, the most alike first, and then the newest.
/// Throws if it has too few words of its own.
std::vector<SimilarScan> similar_scans(Store& store, const Message& message, std::size_t limit);

}  // namespace thresher
