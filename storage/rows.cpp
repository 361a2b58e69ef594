#include "storage/rows.hpp"

#include <fmt/core.h>

#include "storage/schema.hpp"

namespace thresher {
namespace {

constexpr std::size_t kRowsPerInsert = 1000;

Value value_in(const Row& row, int column, ColumnType type) {
  if (row.is_null(column)) return {};
  if (type == ColumnType::integer) return row.integer(column);
  if (type == ColumnType::real) return row.real(column);
  return type == ColumnType::text ? Value(row.bytes(column)) : Value(Blob{row.bytes(column)});
}

// Gathers rows into batches, one table at a time.
class RowInserter {
 public:
  explicit RowInserter(Transaction& transaction) : transaction_(transaction) {}

  void add(const Table& table, std::span<const Value> row) {
    if (&table != table_ || batch_.runs() == kRowsPerInsert) flush();
    table_ = &table;
    std::vector<Value> kept(row.begin(), row.end());
    for (Value& value : kept) {
      if (auto* text = std::get_if<std::string_view>(&value.held)) *text = batch_.keep(std::string(*text));
      if (auto* blob = std::get_if<Blob>(&value.held)) blob->bytes = batch_.keep(std::string(blob->bytes));
    }
    batch_.add(kept);
  }

  void flush() {
    if (table_ == nullptr) return;
    std::string parameters = "$1";
    for (std::size_t i = 2; i <= table_->columns.size(); ++i) parameters += fmt::format(", ${}", i);
    transaction_.run_each(fmt::format("INSERT INTO {} VALUES ({})", table_->name, parameters), batch_);
    batch_ = {};
  }

 private:
  Transaction& transaction_;
  const Table* table_ = nullptr;
  Batch batch_;
};

}  // namespace

void read_rows(Transaction& transaction, std::span<const Table> tables, const RowSink& take) {
  for (const Table& table : tables) {
    std::vector<Value> values(table.columns.size());
    transaction.run(fmt::format("SELECT * FROM {} ORDER BY {}", table.name, table.primary_key), {},
                    [&](const Row& row) {
                      for (std::size_t i = 0; i < values.size(); ++i)
                        values[i] = value_in(row, static_cast<int>(i), table.columns[i].type);
                      take(table, values);
                    });
  }
}

void insert_rows(Transaction& transaction, const RowSource& source) {
  RowInserter inserter(transaction);
  source([&](const Table& table, std::span<const Value> row) { inserter.add(table, row); });
  inserter.flush();
}

void replace_all_rows(Transaction& transaction, const RowSource& source) {
  for (const Table& table : all_tables()) transaction.run(fmt::format("DELETE FROM {}", table.name));
  insert_rows(transaction, source);
}

}  // namespace thresher
