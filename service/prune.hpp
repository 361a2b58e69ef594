#pragma once

#include <stop_token>

#include "config/settings.hpp"
#include "storage/store.hpp"

namespace thresher {

/// Deletes history that is older than `history.keep`, and year-old tallies.
void expire_history(Store& store, const Settings& settings, Time time);

/// Prunes until the database fits `size_budget`. Lessons go only if they exceed it by themselves, and history
/// has the room that they leave. It works in short transactions. Returns false if there was no need, or
/// another process has the maintenance claim.
bool keep_within_budget(Store& store, const Settings& settings, const std::stop_token& stop = {});

}  // namespace thresher
