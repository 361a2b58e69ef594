#include "core/origin/trace.hpp"

#include <algorithm>
#include <utility>

#include "core/origin/received.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxHops = 12;

using HeaderPosition = std::span<const Header>::iterator;

HeaderPosition next_named(std::string_view name, HeaderPosition from, HeaderPosition end) {
  return std::ranges::find(from, end, name, &Header::name);
}

// The milter puts X-Thresher on top, above our own server's Received header. One that stands anywhere else
// was moved or forged, and tells nothing.
HeaderPosition find_stamp(std::span<const Header> headers) {
  const auto from = next_named("from", headers.begin(), headers.end());
  const auto stamp = next_named("x-thresher", headers.begin(), from);
  return next_named("received", stamp, from) == from ? headers.end() : stamp;
}

// A content filter such as Amavis hands mail back over loopback, so the server stamps it a second time.
// Returns the header of the first time.
HeaderPosition before_content_filters(HeaderPosition hop, HeaderPosition end) {
  constexpr int kHopsOfAFilter = 2;
  int tries = 0;
  for (auto below = hop; tries++ < kHopsOfAFilter;) {
    const Received own(hop->value);
    const auto address = own.client().address;
    below = next_named("received", below + 1, end);
    if (below == end || !address || !is_loopback(*address)) break;
    if (Received(below->value).by != own.by) continue;
    hop = below;
    tries = 0;
  }
  return hop;
}

// For mail that the milter has not stamped. Our own server's header is the first below those of final
// delivery. A message without those has not been delivered, so it lacks that header too.
HeaderPosition guess_own_hop(std::span<const Header> headers) {
  bool is_delivered = false;
  for (auto header = headers.begin(); header != headers.end(); ++header) {
    const std::string& name = header->name;
    if (name == "received" && !Received(header->value).is_delivery())
      return is_delivered ? before_content_filters(header, headers.end()) : headers.end();
    is_delivered |=
        name == "received" || name == "return-path" || name == "delivered-to" || name == "x-original-to";
  }
  return headers.end();
}

std::string address_in_return_path(std::string_view path) {
  if (path.starts_with('<')) path = path.substr(0, path.rfind('>')).substr(1);
  return std::string(path);
}

// A header is believed only if a host of the site wrote it, so the search ends at the first client outside.
Client first_outside_client(Client client, std::span<const std::string_view> hops,
                            std::span<const Network> relays) {
  for (const std::string_view hop : hops) {
    if (client.address && !is_internal(*client.address) && !is_in_any(relays, *client.address)) break;
    const Received received(hop);
    if (received.is_delivery()) continue;
    Client further = received.client();
    if (further.address && !is_loopback(*further.address)) client = std::move(further);
  }
  // Mail from a local program comes from loopback at the milter, and from nowhere in the mailbox.
  return client.address && !is_loopback(*client.address) ? client : Client();
}

}  // namespace

Trace trace_of(const Message& message, const Envelope* envelope, std::span<const Network> relays) {
  const std::span headers(message.headers);
  const auto end = headers.end();
  Trace trace{.headers = headers};
  auto own_hop = end;
  if (envelope != nullptr) {
    trace.client = envelope->client;
    trace.envelope_sender = envelope->sender;
  } else if (const auto stamp = find_stamp(headers); stamp != end) {
    trace.headers = {stamp, end};
    own_hop = next_named("received", stamp, end);
  } else {
    own_hop = guess_own_hop(headers);
  }
  if (own_hop != end) {
    trace.client = Received(own_hop->value).client();
    if (const auto path = next_named("return-path", headers.begin(), own_hop); path != own_hop)
      trace.envelope_sender = address_in_return_path(path->value);
  }
  for (const Header& header : std::span(own_hop == end ? headers.begin() : own_hop + 1, end)) {
    if (header.name == "received" && trace.hops.size() < kMaxHops) trace.hops.push_back(header.value);
  }
  trace.client = first_outside_client(std::move(trace.client), trace.hops, relays);
  // For a client with neither a name nor a HELO, Postfix writes "unknown" but gives the milter the address.
  if (trace.client.address && trace.client.helo == "unknown") {
    trace.client.helo = format_ip_address(*trace.client.address);
  }
  return trace;
}

}  // namespace thresher
