#pragma once

#include <string_view>

#include "core/text/ascii.hpp"

namespace thresher {

constexpr bool is_in_css_name(char c) {
  return ascii::is_alnum(c) || c == '-' || c == '_' || ascii::is_8bit(c);
}

/// Whether every browser accepts each of the selectors in a list such as "td > a:hover, .b". A browser
/// that refuses one drops the whole rule.
bool are_surely_valid(std::string_view selectors);

}  // namespace thresher
