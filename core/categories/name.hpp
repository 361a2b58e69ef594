#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {

/// The answer when no category wins by enough.
inline constexpr std::string_view kUnknownCategory = "unknown";
inline constexpr std::size_t kLongestCategoryName = 40;

/// Letter case does not tell names apart.
inline bool same_category(std::string_view one, std::string_view other) {
  return ascii::equals(one, ascii::lower(other));
}

/// Throws unless the name can stand as it is in a mail header and a Sieve string.
inline void require_category_name(const std::string& name) {
  const auto is_allowed = [](char c) { return ascii::is_alnum(c) || c == '-' || c == '_' || c == '.'; };
  if (name.empty() || name.size() > kLongestCategoryName || !ascii::is_alnum(name[0]) ||
      !std::ranges::all_of(name, is_allowed)) {
    throw Error(Fault::usage,
                fmt::format("\"{}\" cannot name a category: use up to {} ASCII letters and digits, "
                            "with - _ or . after the first",
                            printable(name), kLongestCategoryName));
  }
  if (same_category(name, kUnknownCategory)) {
    throw Error(Fault::usage, "\"unknown\" cannot name a category: it is the answer when none wins");
  }
}

}  // namespace thresher
