#include <algorithm>
#include <span>
#include <utility>

#include "core/features/shapes.hpp"
#include "core/features/sources.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMostHops = 12;
constexpr std::size_t kMostHopWords = 24;

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// What final delivery writes above the Received header of the server that ran the milter.
bool marks_delivery(const Header& header) {
  return header.name == "return-path" || header.name == "delivered-to" || header.name == "x-original-to" ||
         (header.name == "received" && holds(header.value, " with LMTP"));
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
bool is_handed_back(std::string_view hop, std::span<const Header> below) {
  constexpr int kHopsOfAFilter = 2;
  if (!holds(client_in(hop), "[127.0.0.1]") && !holds(client_in(hop), "::1]")) return false;
  int hops = 0;
  for (const Header& header : below) {
    if (header.name != "received") continue;
    if (server_in(header.value) == server_in(hop)) return true;
    if (++hops == kHopsOfAFilter) break;
  }
  return false;
}

// The Received headers that the milter sees, newest first. It is not shown its own server's, which in
// a delivered copy is the first below the marks of delivery.
std::vector<std::string_view> foreign_hops(std::span<const Header> headers) {
  std::vector<std::string_view> hops;
  bool next_is_own = false;
  std::string_view own_server;  // Set while passing over the hops of a content filter.
  for (std::size_t i = 0; i < headers.size() && hops.size() < kMostHops; ++i) {
    const std::string_view hop = headers[i].value;
    if (marks_delivery(headers[i])) {
      next_is_own = true;
    } else if (headers[i].name != "received") {
      continue;
    } else if (!next_is_own) {
      hops.push_back(hop);
    } else if (own_server.empty() || server_in(hop) == own_server) {
      next_is_own = is_handed_back(hop, headers.subspan(i + 1));
      own_server = next_is_own ? server_in(hop) : "";
    }
  }
  return hops;
}

void add_hop(std::string_view hop, Collector& out) {
  bool is_queue_id = false;
  const std::string_view undated = hop.substr(0, hop.rfind(';'));
  for_first_words(undated, kMostHopWords, [&](const Word& word) {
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

void add_route_features(const Message& message, Collector& out) {
  const auto hops = foreign_hops(message.headers);
  for (const std::string_view hop : hops) add_hop(hop, out);
  out.add(Family::route, "hops:", std::to_string(hops.size()));
}

}  // namespace thresher
