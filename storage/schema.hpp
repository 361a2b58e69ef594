#pragma once

#include <string>
#include <vector>

#include "storage/store.hpp"

namespace thresher {

// The files in storage/tables describe their own tables. A new group also needs a place in `all_tables`.
std::vector<Table> categories_tables();
std::vector<Table> erasures_tables();
std::vector<Table> folders_tables();
std::vector<Table> history_tables();
std::vector<Table> lessons_tables();
std::vector<Table> lists_tables();
std::vector<Table> model_tables();
std::vector<Table> owners_tables();
std::vector<Table> senders_tables();
std::vector<Table> sent_tables();
std::vector<Table> summary_tables();
std::vector<Table> tallies_tables();
std::vector<Table> track_records_tables();
std::vector<Table> undo_tables();
std::vector<Table> users_tables();

/// Goes up with every change to a table, along with a step in storage/migrations.
inline constexpr int kSchemaVersion = 2;

/// The tables of all those groups.
const std::vector<Table>& all_tables();

void create_table(Transaction& transaction, const Table& table);
/// Creates these tables in an empty database, and records that it has this schema version.
void create_tables(Transaction& transaction, std::span<const Table> tables, int version);

/// Throws unless this release can use or convert data of these versions. `name` says whose they are.
void require_known_versions(std::int64_t schema, std::int64_t features, const std::string& name);

/// Throws like `require_known_versions`.
int schema_version(Transaction& transaction, const std::string& name);
void set_schema_version(Transaction& transaction, int version);

/// Creates the tables in an empty database, and returns the database's schema version. Throws, changing
/// nothing, for a foreign or newer one.
int ensure_schema(Backend& backend, Access access, const std::string& name);

}  // namespace thresher
