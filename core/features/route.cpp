#include <algorithm>
#include <span>
#include <utility>

#include "core/features/shapes.hpp"
#include "core/features/sources.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxHops = 12;
constexpr std::size_t kMaxHopWords = 24;

bool has_substring(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Whether final delivery wrote this header, above the Received header of the server that ran the milter.
bool is_delivery_header(const Header& header) {
  return header.name == "return-path" || header.name == "delivered-to" || header.name == "x-original-to" ||
         (header.name == "received" && has_substring(header.value, " with LMTP"));
}

// The text of a Received header on each side of its "by".
std::string_view client_in(std::string_view hop) {
  return hop.substr(0, hop.find(" by "));
}
std::string_view server_in(std::string_view hop) {
  const std::string_view rest = hop.substr(std::min(hop.size(), client_in(hop).size() + std::size(" by")));
  return rest.substr(0, rest.find(' '));
}

// A content filter such as Amavis hands mail back over loopback, so the server stamps it a second time.
bool is_reinjected(std::string_view hop, std::span<const Header> below) {
  constexpr int kHopsOfAFilter = 2;
  if (!has_substring(client_in(hop), "[127.0.0.1]") && !has_substring(client_in(hop), "::1]")) return false;
  int hops = 0;
  for (const Header& header : below) {
    if (header.name != "received") continue;
    if (server_in(header.value) == server_in(hop)) return true;
    if (++hops == kHopsOfAFilter) break;
  }
  return false;
}

// The Received headers that the milter sees, newest first. The milter never sees its own server's header, so
// that is skipped in a delivered copy, where it is the first one below the headers of final delivery.
std::vector<std::string_view> external_hops(std::span<const Header> headers) {
  std::vector<std::string_view> hops;
  bool next_is_own = false;
  std::string_view own_server;  // Set while passing over the hops of a content filter.
  for (std::size_t i = 0; i < headers.size() && hops.size() < kMaxHops; ++i) {
    const std::string_view hop = headers[i].value;
    if (is_delivery_header(headers[i])) {
      next_is_own = true;
    } else if (headers[i].name != "received") {
      continue;
    } else if (!next_is_own) {
      hops.push_back(hop);
    } else if (own_server.empty() || server_in(hop) == own_server) {
      next_is_own = is_reinjected(hop, headers.subspan(i + 1));
      own_server = next_is_own ? server_in(hop) : "";
    }
  }
  return hops;
}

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

void add_route_features(const Message& message, FeatureCollector& out) {
  const auto hops = external_hops(message.headers);
  for (const std::string_view hop : hops) add_hop(hop, out);
  out.add(Family::route, "hops:", std::to_string(hops.size()));
}

}  // namespace thresher
