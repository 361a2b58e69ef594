#include "service/history/search.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/error.hpp"
#include "core/text/own_text.hpp"
#include "service/learning/learn.hpp"
#include "storage/tables/model_heads.hpp"

namespace thresher {

HistoryPage list_history(Store& store, const HistoryQuery& query) {
  auto transaction = store.read();
  HistoryPage page = search_history(transaction, query);
  add_opinions(transaction, page.scans);
  return page;
}

std::string_view fate_of(const ScanRecord& scan) {
  if (!scan.is_judged) return "passed unjudged";
  if (scan.action == Action::reject) return "refused";
  if (scan.action == Action::quarantine) return "held";
  const bool is_of_trial = scan.other_verdict.has_value();
  if (scan.verdict != Verdict::spam || is_of_trial) return "delivered";
  return scan.action ? "marked" : "";
}

std::string whole_sender(const ScanRecord& scan) {
  return scan.sender_name.empty() ? scan.sender : fmt::format("{} <{}>", scan.sender_name, scan.sender);
}

const std::string& addresses_used(const ScanRecord& scan) {
  return scan.addressed_to.empty() ? scan.recipients : scan.addressed_to;
}

ScanRecord scan_with_id(Store& store, const std::string& id) {
  auto transaction = store.read();
  ScanRecord scan = require_scan(transaction, id);
  add_opinions(transaction, {&scan, 1});
  return scan;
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
  for (const auto& [share, id] : found) {
    similar.push_back({scans_without_features(transaction, {&id, 1}).at(0), share});
    add_opinions(transaction, {&similar.back().scan, 1});
  }
  return similar;
}

}  // namespace thresher
