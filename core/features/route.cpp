#include <utility>

#include "core/features/shapes.hpp"
#include "core/features/sources.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxHopWords = 24;

void add_hop(std::string_view hop, FeatureCollector& out) {
  bool is_queue_id = false;
  const std::string_view undated = hop.substr(0, hop.rfind(';'));
  for_first_words(undated, kMaxHopWords, [&](const Word& word) {
    if (std::exchange(is_queue_id, word.text == "id")) return;
    out.add(Family::route, "received:", word.text);
    const std::size_t last_dot = word.text.rfind('.');
    if (last_dot == std::string_view::npos) return;
    if (word.kind != Word::Kind::number) return out.add(Family::route, "received:", domain_of(word.text));
    const std::string_view network = word.text.substr(0, last_dot);
    out.add(Family::route, "received:", network);
    out.add(Family::route, "received:", network.substr(0, network.rfind('.')));
  });
}

}  // namespace

void add_route_features(const Trace& trace, FeatureCollector& out) {
  for (const std::string_view hop : trace.hops) add_hop(hop, out);
  out.add(Family::route, "hops:", std::to_string(trace.hops.size()));
}

}  // namespace thresher
