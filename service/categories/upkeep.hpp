#pragma once

#include <string>
#include <vector>

#include "storage/store.hpp"

namespace thresher {

/// Verifies the category counts against their lessons. Returns a sentence for each fault.
std::vector<std::string> category_faults(Transaction& transaction);

/// Counts all category lessons anew.
void rebuild_categories(Transaction& transaction);

/// Forgets the oldest `share` of each category's lessons, or as many as suit one transaction. Each
/// category keeps `kLessonsAlwaysKept`. Returns how many went.
std::size_t prune_categories(Transaction& transaction, double share);

}  // namespace thresher
