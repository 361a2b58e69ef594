#include "core/origin/authentication.hpp"

#include <algorithm>

#include "core/origin/authentication_results.hpp"
#include "core/origin/domain.hpp"
#include "core/origin/echoed_text.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

using Check = Authentication::Check;

constexpr std::size_t kMaxChecks = 32;

// Checkers write a domain, or an address in it.
std::string domain_in(std::string_view value) {
  if (value.ends_with('>')) value.remove_suffix(1);
  return organisational_domain(value.substr(value.rfind('@') + 1));
}

std::string domain_checked(const CheckResult& result) {
  if (result.method == "spf") return domain_in(result.property("smtp.mailfrom"));
  if (result.method == "dmarc") return domain_in(result.property("header.from"));
  if (result.method != "dkim") return {};
  const std::string_view signer = result.property("header.d");
  return domain_in(signer.empty() ? result.property("header.i") : signer);
}

// OpenDMARC has a word of its own for an SPF check that it could not finish.
std::string outcome_of(const CheckResult& result) {
  return result.result == "tempfail" ? "temperror" : result.result;
}

bool has_method(std::span<const Check> checks, std::string_view method) {
  return std::ranges::find(checks, method, &Check::method) != checks.end();
}

// Our checkers put their headers above the sender's, so only the topmost header with each method counts.
std::vector<Check> own_checks(std::span<const Header> headers, std::string_view authserv_id) {
  std::vector<Check> checks;
  for (const Header& header : headers) {
    if (header.name != "authentication-results") continue;
    const AuthenticationResults parsed = parse_authentication_results(header.value);
    if (!ascii::equals(authserv_id, parsed.authserv_id)) continue;
    // An id that is spelt with escapes has slipped past the rules that remove forged headers.
    if (ascii::find(header.value, parsed.authserv_id) == std::string_view::npos) continue;
    const std::size_t above = checks.size();
    for (const CheckResult& result : parsed.results) {
      if (checks.size() < kMaxChecks && !has_method(std::span(checks).first(above), result.method))
        checks.push_back({result.method, outcome_of(result), domain_checked(result)});
    }
  }
  return checks;
}

// The header need not name the server that wrote it. It is ours if it is the topmost, and about our client.
std::optional<Check> own_received_spf(const Trace& trace, std::string_view authserv_id) {
  const auto header = std::ranges::find(trace.headers, "received-spf", &Header::name);
  if (header == trace.headers.end()) return std::nullopt;
  const CheckResult spf = parse_received_spf(header->value);
  const bool is_ours = trace.client.address
                           ? parse_ip_address(spf.property("client-ip")) == trace.client.address
                           : ascii::equals(authserv_id, spf.property("receiver"));
  if (!is_ours) return std::nullopt;
  if (spf.property("identity") == "helo") return Check{spf.method, spf.result};
  return Check{spf.method, spf.result,
               domain_in(trace.envelope_sender.value_or(std::string(spf.property("envelope-from"))))};
}

Proof proof_by(std::span<const Check> checks, std::string_view sender_domain) {
  const auto has = [&](std::string_view method, std::string_view result) {
    return std::ranges::any_of(checks, [&](const Check& check) {
      // DMARC is always about From, so it need not say which domain it has checked.
      const bool is_aligned = check.domain == sender_domain || (check.domain.empty() && method == "dmarc");
      return is_aligned && check.method == method && check.result == result;
    });
  };
  if (sender_domain.empty()) return Proof::unchecked;
  if (has("dmarc", "pass")) return Proof::proven;
  // A failure may only mean that the DNS was out of reach.
  const bool is_unfinished = has("dkim", "temperror") || has("spf", "temperror") || has("dmarc", "temperror");
  if (has("dmarc", "fail")) return is_unfinished ? Proof::unchecked : Proof::failed;
  if (has("dkim", "pass") || has("spf", "pass")) return Proof::proven;
  if (is_unfinished) return Proof::unchecked;
  // OpenDMARC writes "spf=fail" for a soft failure and a DNS error too, so beside DMARC it says too little.
  if (has("spf", "fail") && !has_method(checks, "dmarc")) return Proof::failed;
  const bool is_checked =
      has_method(checks, "dkim") || has_method(checks, "spf") || has_method(checks, "dmarc");
  return is_checked ? Proof::unproven : Proof::unchecked;
}

}  // namespace

Authentication authentication_of(const Trace& trace, std::string_view sender_domain,
                                 std::string_view authserv_id) {
  if (authserv_id.empty()) return {};
  std::vector<Check> checks = own_checks(trace.headers, authserv_id);
  if (!has_method(checks, "spf")) {
    if (auto spf = own_received_spf(trace, authserv_id)) checks.push_back(std::move(*spf));
  }
  if (!checks.empty() && may_inject_results(trace)) {
    // No sender would add a failure, so those are the checkers' own.
    std::erase_if(checks, [](const Check& check) { return check.result != "fail"; });
    const bool has_failed = proof_by(checks, sender_domain) == Proof::failed;
    checks.push_back({"results", "doubtful"});
    return {std::move(checks), has_failed ? Proof::failed : Proof::unproven};
  }
  Proof proof = proof_by(checks, sender_domain);
  // With two From headers, the checker and the mail client may each have read another.
  if (proof == Proof::proven && std::ranges::count(trace.headers, "from", &Header::name) > 1)
    proof = Proof::unproven;
  return {std::move(checks), proof};
}

}  // namespace thresher
