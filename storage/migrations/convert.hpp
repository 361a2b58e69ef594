#pragma once

#include <memory>
#include <span>

#include "storage/rows.hpp"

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

/// Format 1 had no records of users and senders, and did not say which ham was only read and kept.
MigrationStep step_from_format_1();

/// The steps that lead from `version` to `kSchemaVersion`, in order.
std::span<const MigrationStep> steps_from(int version);

/// The tables as that schema version had them.
std::vector<Table> tables_of(int version);

/// Brings a database of schema `version` up to this release's, and rebuilds its model. The caller commits.
void convert_tables(Transaction& transaction, int version);

/// Creates the tables of schema `version` in an empty database, and fills them from `source`.
void fill_as_version(Transaction& transaction, int version, const RowSource& source);

/// A temporary database that holds the rows of `source`, which are of schema `version`, converted to this
/// release's. It leaves no file behind. Throws an Error that names `name` if the rows are damaged.
std::unique_ptr<Backend> converted_copy(int version, const RowSource& source, const std::string& name);
/// The same for a database, which is only read.
std::unique_ptr<Backend> converted_copy(Backend& original, const std::string& name);

}  // namespace thresher
