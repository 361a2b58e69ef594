#pragma once

#include <string>
#include <vector>

#include "storage/store.hpp"

namespace thresher {

/// Verifies the model's counts against the stored lessons. Returns a sentence for each fault.
std::vector<std::string> check_counts(Transaction& transaction);
/// The same in a transaction of its own.
std::vector<std::string> check_counts(Store& store);
/// What the database's own check of its pages and indexes finds.
std::vector<std::string> find_damage(Store& store);

}  // namespace thresher
