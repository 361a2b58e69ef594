#pragma once

#include <memory>

#include "storage/rows.hpp"

namespace thresher {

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
