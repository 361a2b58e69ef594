#include "service/scanning/history.hpp"

#include "service/learning/learn.hpp"

namespace thresher {

std::vector<ScanRecord> list_history(Store& store, const HistoryQuery& query) {
  auto transaction = store.read();
  return search_history(transaction, query);
}

ScanRecord scan_with_id(Store& store, const std::string& id) {
  auto transaction = store.read();
  return require_scan(transaction, id);
}

}  // namespace thresher
