#include "service/history/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "core/text/own_text.hpp"
#include "service/learning/learn.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {

std::vector<ScanRecord> list_history(Store& store, const HistoryQuery& query) {
  auto transaction = store.read();
  return search_history(transaction, query);
}

ScanRecord scan_with_id(Store& store, const std::string& id) {
  auto transaction = store.read();
  return require_scan(transaction, id);
}

std::vector<SimilarScan> similar_scans(Store& store, const Message& message, std::size_t limit) {
  auto transaction = store.read();
  const auto wanted = sketch_of(own_text(message.text, kSketchedBytes), hash_key(transaction));
  if (!wanted) {
    throw Error(Fault::bad_data,
                fmt::format("the message has fewer than {} words of its own", kFewestSketchWords));
  }
  std::vector<std::pair<double, ScanId>> found;
  for_each_sketch(transaction, std::numeric_limits<std::int64_t>::max(),
                  [&](ScanId id, Verdict /*verdict*/, const Sketch& sketch) {
                    const double share = resemblance(*wanted, sketch);
                    if (share >= kLeastResemblance) found.emplace_back(share, id);
                  });
  std::ranges::sort(found, std::greater());
  found.resize(std::min(found.size(), limit));
  std::vector<SimilarScan> similar;
  similar.reserve(found.size());
  for (const auto& [share, id] : found)
    similar.push_back({scans_without_features(transaction, {&id, 1}).at(0), share});
  return similar;
}

}  // namespace thresher
