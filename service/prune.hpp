#pragma once

#include <stop_token>

#include "config/settings.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Deletes history that is older than `history.keep`, and year-old tallies.
void expire_history(Store& store, const Settings& settings, Time time);

/// Prunes until the database fits `size_budget`: history first, then the model. It works in short
/// transactions, each of which checks the need again, so several nodes can call it at once.
/// Returns whether it pruned anything.
bool keep_within_budget(Store& store, const Settings& settings, Time time, const std::stop_token& stop = {});

}  // namespace thresher
