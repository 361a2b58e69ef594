#include "storage/migrations/convert.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <ranges>

#include "core/error.hpp"
#include "storage/model/rebuilding.hpp"
#include "storage/schema.hpp"
#include "storage/sqlite/sqlite.hpp"

namespace thresher {
namespace {

// Visits each table of `tables` that `others` lacks, and in the rest each column that its namesake lacks.
void for_each_difference(const std::vector<Table>& tables, const std::vector<Table>& others,
                         const std::function<void(const Table&)>& on_table,
                         const std::function<void(const Table&, const Column&)>& on_column) {
  for (const Table& table : tables) {
    const auto other = std::ranges::find(others, table.name, &Table::name);
    if (other == others.end()) {
      on_table(table);
      continue;
    }
    for (const Column& column : table.columns) {
      if (std::ranges::count(other->columns, column.name, &Column::name) == 0) on_column(table, column);
    }
  }
}

void take_step(Transaction& transaction, int version) {
  const auto before = tables_of(version);
  const auto after = tables_of(version + 1);
  for_each_difference(
      after, before, [&](const Table& table) { create_table(transaction, table); },
      [&](const Table& table, const Column& column) {
        transaction.run(fmt::format("ALTER TABLE {} ADD COLUMN {} {}", table.name, column.name,
                                    transaction.backend().type_name(column.type)));
      });
  steps_from(version).front().convert(transaction);
  for_each_difference(
      before, after, [&](const Table& table) { transaction.run(fmt::format("DROP TABLE {}", table.name)); },
      [&](const Table& table, const Column& column) {
        transaction.run(fmt::format("ALTER TABLE {} DROP COLUMN {}", table.name, column.name));
      });
}

Error damaged_original(const std::string& name, std::string_view cause) {
  return {Fault::bad_data, fmt::format("{} is damaged, so nothing was changed: {}", name, cause)};
}

}  // namespace

void convert_tables(Transaction& transaction, int version) {
  for (; version < kSchemaVersion; ++version) take_step(transaction, version);
  set_schema_version(transaction, kSchemaVersion);
  rebuild_model(transaction);
}

void fill_as_version(Transaction& transaction, int version, const RowSource& source) {
  create_tables(transaction, tables_of(version), version);
  insert_rows(transaction, source);
}

std::unique_ptr<Backend> converted_copy(int version, const RowSource& source, const std::string& name) {
  auto copy = open_temporary_sqlite("the temporary copy of " + name);
  Transaction transaction(*copy, Mode::write);
  fill_as_version(transaction, version, source);
  try {
    steps_from(version).front().verify(transaction);
    convert_tables(transaction, version);
  } catch (const Error& error) {
    if (error.fault() == Fault::bad_data) throw damaged_original(name, error.what());
    throw;
  }
  transaction.commit();
  return copy;
}

std::unique_ptr<Backend> converted_copy(Backend& original, const std::string& name) {
  Transaction snapshot(original, Mode::read);
  if (const auto damage = original.damage(); !damage.empty()) throw damaged_original(name, damage.front());
  const int version = schema_version(snapshot, name);
  if (version == kSchemaVersion) throw Error(Fault::try_again, name + " was migrated meanwhile; try again");
  const auto tables = tables_of(version);
  return converted_copy(
      version, [&](const RowSink& take) { read_rows(snapshot, tables, take); }, name);
}

std::span<const MigrationStep> steps_from(int version) {
  static const std::array steps{step_from_format_1()};
  static_assert(steps.size() == kSchemaVersion - 1, "each earlier schema version needs a step");
  assert(version >= 1 && version <= kSchemaVersion);
  return std::span(steps).subspan(version - 1);
}

std::vector<Table> tables_of(int version) {
  std::vector<Table> tables = all_tables();
  const auto steps = steps_from(version);
  for (const MigrationStep& step : std::views::reverse(steps)) step.describe(tables);
  return tables;
}

}  // namespace thresher
