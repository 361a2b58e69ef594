#pragma once

#include "core/classify/summary.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Throws if it is missing or damaged.
Summary read_summary(Transaction& transaction);
Summary read_summary(Store& store);
void write_summary(Transaction& transaction, const Summary& summary);

}  // namespace thresher
