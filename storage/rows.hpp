#pragma once

#include "storage/store.hpp"

namespace thresher {

/// Takes one row of a table: a value for each column, valid during the call.
using RowSink = std::function<void(const Table& table, std::span<const Value> row)>;

/// Passes on every row of every table.
void read_all_rows(Transaction& transaction, const RowSink& take);

/// Empties every table, and fills them with the rows that `source` passes to its sink.
void replace_all_rows(Transaction& transaction, const std::function<void(const RowSink&)>& source);

}  // namespace thresher
