#pragma once

#include "storage/store.hpp"

namespace thresher {

/// Takes one row of a table: a value for each column, valid during the call.
using RowSink = std::function<void(const Table& table, std::span<const Value> row)>;

/// Passes rows to the sink that it is given.
using RowSource = std::function<void(const RowSink& take)>;

/// Passes on every row of these tables.
void read_rows(Transaction& transaction, std::span<const Table> tables, const RowSink& take);

void insert_rows(Transaction& transaction, const RowSource& source);
/// Empties every table first.
void replace_all_rows(Transaction& transaction, const RowSource& source);

}  // namespace thresher
