#pragma once

#include <span>

#include "storage/store.hpp"

namespace thresher {

/// How one schema version differs from the next. The tables and columns that come or go follow from
/// `describe`, and the model is rebuilt after the last step, so a step states only what is left.
struct MigrationStep {
  /// Turns the description of the next version's tables into that of this version's.
  void (*describe)(std::vector<Table>& tables);
  /// Throws if a backup or export of this version has damage that rebuilding the model would hide.
  void (*verify)(Transaction& transaction);
  /// Fills the new tables and columns, while the old ones are still there. New columns come last.
  void (*convert)(Transaction& transaction);
};

/// The steps that lead from `version` to `kSchemaVersion`, in order.
std::span<const MigrationStep> steps_from(int version);

/// The tables as that schema version had them.
std::vector<Table> tables_of(int version);

}  // namespace thresher
