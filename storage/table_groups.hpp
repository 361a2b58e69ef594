#pragma once

#include <vector>

#include "storage/sql.hpp"

namespace thresher {

// The files in storage/tables describe their own tables. A new group also needs a place in `all_tables`.
std::vector<Table> categories_tables();
std::vector<Table> folders_tables();
std::vector<Table> history_tables();
std::vector<Table> lessons_tables();
std::vector<Table> model_tables();
std::vector<Table> owners_tables();
std::vector<Table> senders_tables();
std::vector<Table> summary_tables();
std::vector<Table> tallies_tables();
std::vector<Table> track_records_tables();
std::vector<Table> users_tables();

}  // namespace thresher
