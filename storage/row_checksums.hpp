#pragma once

#include <map>
#include <string>

#include "storage/store.hpp"

// For a table with one row for each `owner`, and a 32-bit `checksum` of all that belongs to that row. An
// index on "checksum, owner" keeps these from reading the rows themselves.
namespace thresher {

/// Changes whenever a row does.
inline std::int64_t checksum_of_table(Transaction& transaction, std::string_view table) {
  return transaction.integer("SELECT CAST(SUM(checksum) AS BIGINT) FROM " + std::string(table));
}

/// `key` is the column that stands in for `owner`.
inline std::map<std::string, std::int64_t> checksums_by_owner(Transaction& transaction,
                                                              std::string_view table,
                                                              std::string_view key = "owner") {
  std::map<std::string, std::int64_t> checksums;
  transaction.run("SELECT " + std::string(key) + ", checksum FROM " + std::string(table), {},
                  [&](const Row& row) { checksums.emplace(row.bytes(0), row.integer(1)); });
  return checksums;
}

}  // namespace thresher
