#pragma once

#include "storage/tables/history.hpp"

// A search reads every row of `history_search`, which holds only the folded text and is a fraction of the
// size of `history`. An index of words would cost each scan several writes, and could not find part of a
// word. The table is one of `history_tables`, and is pruned with them.
namespace thresher {

/// Adds the records' rows, or replaces their text.
void save_for_search(Transaction& transaction, std::span<const ScanRecord> records);

struct HistoryQuery {
  /// An id, a queue id or a Message-ID; or else words of the subject, senders, recipients and client address.
  std::string text;
  std::optional<Verdict> verdict;
  std::optional<ScanId> before;  ///< For the next page: the last id of this one.
  Time since;
  std::size_t limit = 50;
};

inline constexpr std::size_t kMostHiddenCounted = 1000;

struct HistoryPage {
  std::vector<ScanRecord> scans;  ///< Newest first.
  /// The matches of the text that `verdict` or `since` leaves out, up to `kMostHiddenCounted`. Only the first
  /// page counts them.
  std::size_t hidden = 0;
};

HistoryPage search_history(Transaction& transaction, const HistoryQuery& query);

/// The `most` newest scans of messages that claim this Message-ID.
std::vector<ScanId> scans_with_message_id(Transaction& transaction, std::int64_t hash, std::size_t most);

}  // namespace thresher
