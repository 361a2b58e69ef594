#pragma once

#include <algorithm>
#include <iterator>

#include "storage/schema.hpp"
#include "storage/store.hpp"

namespace thresher {

// Both of these measure, and so may read the whole database.

/// What `size_budget` covers: everything but the record of users' folders, which cannot be pruned.
inline std::int64_t budgeted_bytes(Transaction& transaction) {
  return transaction.backend().bytes_without(folders_tables());
}

/// What the lessons and their models take: everything that does not grow as mail comes in.
inline std::int64_t learnt_bytes(Transaction& transaction) {
  std::vector<Table> filled_by_mail;
  for (const auto& group : {folders_tables(), history_tables(), tallies_tables()})
    std::ranges::copy(group, std::back_inserter(filled_by_mail));
  return transaction.backend().bytes_without(filled_by_mail);
}

}  // namespace thresher
