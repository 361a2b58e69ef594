#include "storage/schema.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "core/error.hpp"
#include "core/features/features.hpp"
#include "storage/tables/model_heads.hpp"
#include "storage/tables/summary.hpp"

namespace thresher {

namespace {

// Stands apart from all_tables(): it describes this database, and is never copied to another.
const Table kVersionTable{
    .name = "thresher",
    .columns = {{"schema_version", ColumnType::integer}, {"feature_version", ColumnType::integer}},
    .primary_key = "schema_version"};

void create_schema(Backend& backend) {
  Transaction transaction(backend, Mode::write);
  if (!backend.table_names().empty()) return;  // Another process came first.
  create_tables(transaction, all_tables(), kSchemaVersion);
  create_heads(transaction);
  write_summary(transaction, {});
  transaction.commit();
}

}  // namespace

const std::vector<Table>& all_tables() {
  static const auto tables = [] {
    std::vector<Table> all;
    for (const auto& group :
         {categories_tables(), erasures_tables(), folders_tables(), history_tables(), lessons_tables(),
          lists_tables(), model_tables(), owners_tables(), senders_tables(), sent_tables(), summary_tables(),
          tallies_tables(), track_records_tables(), undo_tables(), users_tables()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return tables;
}

void create_table(Transaction& transaction, const Table& table) {
  std::string columns;
  for (const Column& column : table.columns) {
    columns += fmt::format("{} {}, ", column.name, transaction.backend().type_name(column.type));
  }
  transaction.run(
      fmt::format("CREATE TABLE {} ({}PRIMARY KEY ({}))", table.name, columns, table.primary_key));
  for (std::size_t i = 0; i < table.indexes.size(); ++i) {
    transaction.run(fmt::format("CREATE INDEX {0}_{1} ON {0} ({2})", table.name, i + 1, table.indexes[i]));
  }
}

void create_tables(Transaction& transaction, std::span<const Table> tables, int version) {
  create_table(transaction, kVersionTable);
  for (const Table& table : tables) create_table(transaction, table);
  transaction.run("INSERT INTO thresher VALUES ($1, $2)", {version, kFeatureVersion});
}

void require_known_versions(std::int64_t schema, std::int64_t features, const std::string& name) {
  if (schema >= 1 && schema <= kSchemaVersion && features == kFeatureVersion) return;
  const bool newer = schema > kSchemaVersion || features > kFeatureVersion;
  throw Error(
      Fault::bad_data,
      fmt::format("{} has schema version {} and feature version {}, and this release reads {} and {}: {}",
                  name, schema, features, kSchemaVersion, kFeatureVersion,
                  newer ? "it comes from a newer Thresher, so upgrade this one" : "it is damaged"));
}

int schema_version(Transaction& transaction, const std::string& name) {
  const auto version = transaction.integer("SELECT schema_version FROM thresher");
  require_known_versions(version, transaction.integer("SELECT feature_version FROM thresher"), name);
  return static_cast<int>(version);
}

void set_schema_version(Transaction& transaction, int version) {
  transaction.run("UPDATE thresher SET schema_version = $1", {version});
}

int ensure_schema(Backend& backend, Access access, const std::string& name) {
  auto tables = backend.table_names();
  if (tables.empty()) {
    if (!may_create(access)) {
      throw Error(Fault::no_input, name + " is empty: `thresher train` or `thresher serve` sets it up");
    }
    if (access == Access::create) backend.prepare_for_writing();
    create_schema(backend);
    tables = backend.table_names();
  }
  if (std::ranges::find(tables, kVersionTable.name) == tables.end()) {
    throw Error(Fault::bad_data, name + " is not a Thresher database: it holds another program's tables");
  }
  Transaction transaction(backend, Mode::read);
  const int version = schema_version(transaction, name);
  transaction.commit();
  if (access == Access::create) backend.prepare_for_writing();  // It may be a backup, copied into place.
  return version;
}

}  // namespace thresher
