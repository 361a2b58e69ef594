#pragma once

#include "core/mail/message.hpp"
#include "storage/tables/history_search.hpp"

namespace thresher {

HistoryPage list_history(Store& store, const HistoryQuery& query);

/// What happened to the message: "delivered", "marked", "held", "refused" or "passed unjudged". Empty for the
/// first release's spam, of which history does not say.
std::string_view fate_of(const ScanRecord& scan);

/// As in "Pat Lee <pat@example.org>".
std::string whole_sender(const ScanRecord& scan);

/// The addresses that the message was sent to, with a space between.
const std::string& addresses_used(const ScanRecord& scan);

/// The one scan with this id or queue id. Throws if there is none, it passed unjudged, or the queue id was
/// reused.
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
