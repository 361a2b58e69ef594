#pragma once

#include <string>
#include <string_view>
#include <vector>

// A pattern is an address, or a domain with its subdomains. Letter case, +tags and punycode make no
// difference.
namespace thresher {

/// The canonical form of a pattern as somebody has written it. A domain may start with "@", "*@" or ".".
/// Throws an Error that quotes the text and says what is wrong with it.
std::string parse_address_pattern(std::string_view text);

/// The canonical patterns that match an address, the most specific first: the address itself, its domain, and
/// each domain above that. Without a well-formed domain, there is only the first.
std::vector<std::string> patterns_matching(std::string_view address);

}  // namespace thresher
