#pragma once

#include <string>
#include <vector>

#include "storage/store.hpp"

namespace thresher {

/// Verifies the model's counts against the stored lessons. Returns a sentence for each fault.
std::vector<std::string> check_counts(Transaction& transaction);

}  // namespace thresher
