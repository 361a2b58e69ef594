#pragma once

#include <vector>

#include "storage/sql.hpp"

namespace thresher {

// Each file in storage/tables describes its tables in NAME_tables().
#define ENTRY(name) std::vector<Table> name##_tables();
#include "tables.inc"
#undef ENTRY

}  // namespace thresher
