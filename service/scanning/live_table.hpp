#pragma once

#include <memory>

#include "storage/row_checksums.hpp"

namespace thresher {

/// A copy in memory of a table as storage/row_checksums.hpp describes it. It follows any change, deletion or
/// restore by any node, and reads only the rows that differ. One thread at a time.
template <class Record>
class LiveTable {
 public:
  using Read = Record (*)(Transaction&, const std::string& owner);

  LiveTable(std::string_view table, Read read, std::string_view key = "owner")
      : table_(table), key_(key), read_(read) {}

  /// Returns whether anything has changed. If it throws, nothing has.
  bool refresh(Transaction& transaction) {
    const std::int64_t total = checksum_of_table(transaction, table_);
    if (total == total_) return false;
    std::map<std::string, KnownRow> rows;
    for (const auto& [owner, checksum] : checksums_by_owner(transaction, table_, key_)) {
      const auto known = rows_.find(owner);
      rows[owner] = known != rows_.end() && known->second.checksum == checksum
                        ? known->second
                        : KnownRow{checksum, std::make_shared<const Record>(read_(transaction, owner))};
    }
    rows_ = std::move(rows);
    total_ = total;
    return true;
  }

  /// Passes each record as a shared pointer, which other threads may keep.
  void for_each(const auto& visit) const {
    for (const auto& [owner, row] : rows_) visit(row.record);
  }

 private:
  struct KnownRow {
    std::int64_t checksum = 0;
    std::shared_ptr<const Record> record;
  };

  std::string_view table_;
  std::string_view key_;
  Read read_;
  std::map<std::string, KnownRow> rows_;
  std::int64_t total_ = 0;
};

}  // namespace thresher
