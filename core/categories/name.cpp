#include "core/categories/name.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {

void require_category_name(const std::string& name) {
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

bool same_category(std::string_view one, std::string_view other) {
  return ascii::equals(one, ascii::lower(other));
}

}  // namespace thresher
