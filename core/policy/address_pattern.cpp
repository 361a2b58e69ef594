#include "core/policy/address_pattern.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/feedback/identity.hpp"
#include "core/origin/domain.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestPattern = 320;

bool is_well_formed_domain(std::string_view domain) {
  const auto is_allowed = [](char c) { return ascii::is_alnum(c) || c == '.' || c == '-' || c == '_'; };
  return !domain.empty() && std::ranges::all_of(domain, is_allowed) && !domain.starts_with('.') &&
         !domain.ends_with('.') && domain.find("..") == std::string_view::npos;
}

bool is_well_formed_local_part(std::string_view local) {
  const auto is_refused = [](char c) {
    return ascii::is_blank(c) || std::string_view("<>@,;:*\"\\").find(c) != std::string_view::npos;
  };
  // Folding leaves the replacement character for bytes that are not UTF-8.
  return !local.empty() && std::ranges::none_of(local, is_refused) && printable(local) == local &&
         local.find("\uFFFD") == std::string_view::npos;
}

}  // namespace

std::string parse_address_pattern(std::string_view text) {
  std::string_view bare = ascii::trim(text);
  if (bare.starts_with('<') && bare.ends_with('>')) bare = bare.substr(1, bare.size() - 2);
  for (const std::string_view prefix : {"*@", "@", "*.", "."}) {
    if (bare.starts_with(prefix) && bare.find('@', prefix.size()) == std::string_view::npos)
      bare.remove_prefix(prefix.size());
  }
  const std::size_t at = bare.rfind('@');
  const bool is_address = at != std::string_view::npos;
  const std::string domain = ascii_domain(bare.substr(at + 1));
  // Folding can lengthen a name, and turn other characters, such as a no-break space, into refused ones.
  const std::string local = is_address ? folded_name(bare.substr(0, at)) : "";
  if (std::max(bare.size(), local.size() + 1 + domain.size()) > kLongestPattern ||
      !is_well_formed_domain(domain) || (is_address && !is_well_formed_local_part(local))) {
    throw Error(Fault::bad_data,
                fmt::format("expected an address or a domain, without a name or wildcards, not \"{}\"",
                            printable(first_bytes(text, kLongestPattern))));
  }
  return is_address ? patterns_matching(bare).front() : domain;
}

std::vector<std::string> patterns_matching(std::string_view address) {
  const std::string name = owner_named(address);
  // The domain is converted as it was written, since folding its case would turn "ß" into "ss".
  const std::string domain = ascii_domain(domain_of_address(address));
  if (domain.size() > kLongestPattern || !is_well_formed_domain(domain)) return {name};
  std::vector<std::string> patterns{name.substr(0, name.rfind('@')) + '@' + domain, domain};
  for (auto dot = domain.find('.'); dot != std::string::npos; dot = domain.find('.', dot + 1)) {
    patterns.push_back(domain.substr(dot + 1));
  }
  return patterns;
}

}  // namespace thresher
