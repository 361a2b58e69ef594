#pragma once

#include "storage/store.hpp"

namespace thresher {

// Both of these measure, and so may read the whole database.

/// What `size_budget` covers: everything but the record of users' folders, which cannot be pruned.
std::int64_t budgeted_bytes(Transaction& transaction);

/// What the lessons and their models take: everything that does not grow as mail comes in.
std::int64_t learnt_bytes(Transaction& transaction);

}  // namespace thresher
