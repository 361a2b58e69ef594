#pragma once

#include <string>
#include <vector>

#include "storage/backend.hpp"

namespace thresher {

/// Goes up with every change to a table, along with a migration from the version before.
inline constexpr int kSchemaVersion = 2;

/// Every table. Each file storage/tables/NAME.cpp defines its own in `NAME_tables()`.
const std::vector<Table>& all_tables();

/// Throws unless this release can use data of these versions. `name` says whose they are.
void require_known_versions(std::int64_t schema, std::int64_t features, const std::string& name);

/// Creates the tables in an empty database. Throws, changing nothing, for a foreign or newer one.
void ensure_schema(Backend& backend, Access access, const std::string& name);

}  // namespace thresher
