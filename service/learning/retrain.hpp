#pragma once

#include <optional>
#include <string>

#include "storage/model/rebuilding.hpp"

// Each of these rebuilds the model from the stored lessons and swaps it in, in one transaction. Others go on
// scoring and learning until then, and what they learn meanwhile is carried over. Only one rebuild, restore
// or pruning runs at a time.
namespace thresher {

/// Also mends the categories and all else that follows from the lessons. Throws if another rebuild, a restore
/// or pruning is running.
Totals retrain(const std::string& database, const ProgressReport& report = {});

/// Returns nothing if one of those is running.
std::optional<Totals> rebuild_unless_busy(const std::string& database, const ProgressReport& report = {});
/// Waits until none is running.
void rebuild_when_free(const std::string& database, const ProgressReport& report = {});
/// Does that if a rebuild is due.
void rebuild_if_due(Store& store, const ProgressReport& report = {});
/// Waits and rebuilds if `import_lessons` has left any lessons waiting.
void learn_waiting_lessons(Store& store, const ProgressReport& report = {});

}  // namespace thresher
