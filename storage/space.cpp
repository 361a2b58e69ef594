#include "storage/space.hpp"

#include <algorithm>
#include <iterator>

#include "storage/table_groups.hpp"

namespace thresher {

std::int64_t budgeted_bytes(Transaction& transaction) {
  return transaction.backend().bytes_without(folders_tables());
}

std::int64_t learnt_bytes(Transaction& transaction) {
  std::vector<Table> filled_by_mail;
  for (const auto& group : {folders_tables(), history_tables(), tallies_tables()})
    std::ranges::copy(group, std::back_inserter(filled_by_mail));
  return transaction.backend().bytes_without(filled_by_mail);
}

}  // namespace thresher
