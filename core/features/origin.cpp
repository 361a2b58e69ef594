#include <algorithm>

#include "core/features/shapes.hpp"
#include "core/features/sources.hpp"
#include "core/origin/authentication.hpp"
#include "core/origin/domain.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kHostNameShape = 8;

// Servers write other text in different ways, so only a proper name can be the same at the milter and in a
// Received header.
bool is_host_name(std::string_view text) {
  const auto is_allowed = [](char c) { return ascii::is_alnum(c) || c == '.' || c == '-' || c == '_'; };
  return text.find('.') != std::string_view::npos && std::ranges::all_of(text, is_allowed) &&
         !parse_ip_address(text);
}

// The lowest address that has the same first `bytes` bytes.
std::string network_of(IpAddress address, std::size_t bytes) {
  std::ranges::fill(std::span(address).subspan(bytes), 0);
  return format_ip_address(address);
}

void add_client_address(const IpAddress& address, FeatureCollector& out) {
  if (is_ipv4(address)) {
    out.add(Family::client, "client:", format_ip_address(address));
    out.add(Family::client, "client network:", network_of(address, 15), "/24");
    out.add(Family::client, "client network:", network_of(address, 14), "/16");
  } else {
    // One host can use any address in its /64.
    out.add(Family::client, "client:", network_of(address, 8), "/64");
    out.add(Family::client, "client network:", network_of(address, 6), "/48");
    out.add(Family::client, "client network:", network_of(address, 4), "/32");
  }
}

void add_client(const Client& client, FeatureCollector& out) {
  if (!client.address) return;
  out.open_section(Section::client, Family::client, "client:known");
  add_client_address(*client.address, out);
  out.add(Family::client, "tls:", client.uses_tls ? "yes" : "no");

  const std::string name = is_host_name(client.name) ? ascii_domain(client.name) : "";
  const std::string name_domain = organisational_domain(name);
  out.add(Family::client, "client name:", name.empty() ? "none" : name_domain);
  if (!name.empty()) out.add(Family::client, "client name shape:", shape_of(name, kHostNameShape));

  if (!is_host_name(client.helo)) {
    return out.add(Family::client, "helo:", parse_ip_address(client.helo) ? "an address" : "no host name");
  }
  const bool is_same = ascii_domain(client.helo) == name;
  const std::string helo_domain = is_same ? name_domain : organisational_domain(client.helo);
  const char* likeness = helo_domain == name_domain ? "same domain" : "differ";
  out.add(Family::client, "helo:", helo_domain);
  out.add(Family::client, "helo and client name:", is_same ? "same" : likeness);
}

void add_envelope(std::string_view sender, std::string_view from_domain, FeatureCollector& out) {
  out.open_section(Section::envelope, Family::envelope, "envelope:known");
  const std::string domain = organisational_domain(domain_of_address(sender));
  if (domain.empty()) return out.add(Family::envelope, "envelope:none");
  out.add(Family::envelope, "envelope:", domain);
  out.add(Family::envelope, "envelope and from:", domain == from_domain ? "same domain" : "differ");
}

void add_checks(const Authentication& authentication, FeatureCollector& out) {
  if (authentication.checks.empty()) return;
  out.open_section(Section::authentication, Family::authentication, "our authentication:known");
  for (const auto& [method, result, domain] : authentication.checks) {
    out.add(Family::authentication, "our authentication:", method, "=", result);
    if (result == "pass" && !domain.empty()) out.add(Family::authentication, method, "=pass for:", domain);
  }
  out.add(Family::authentication, "our authentication:sender ", name_of(authentication.proof));
}

// Adds the feature that says whether this sender or domain has proven the message, and returns the ids of
// both that it could have been.
ProofIds add_proof(std::string_view kind, std::string_view name, Proof proof, FeatureCollector& out) {
  out.add(Family::authentication, proof == Proof::proven ? "proven " : "unproven ", kind, name);
  return {.proven = out.id_of("proven ", kind, name), .unproven = out.id_of("unproven ", kind, name)};
}

}  // namespace

SenderClaim add_origin_features(const Trace& trace, std::string_view sender, std::string_view authserv_id,
                                FeatureCollector& out) {
  add_client(trace.client, out);
  if (!trace.envelope_sender && authserv_id.empty()) return {};
  const std::string domain = organisational_domain(domain_of_address(sender));
  if (trace.envelope_sender) add_envelope(*trace.envelope_sender, domain, out);
  const Authentication authentication = authentication_of(trace, domain, authserv_id);
  add_checks(authentication, out);
  if (authentication.proof == Proof::unchecked) return {};
  return {.proof = authentication.proof,
          .address = add_proof("sender:", sender, authentication.proof, out),
          .domain = add_proof("domain:", domain, authentication.proof, out)};
}

}  // namespace thresher
