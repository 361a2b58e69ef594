#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// The answer when no category wins by enough.
inline constexpr std::string_view kUnknownCategory = "unknown";
inline constexpr std::size_t kLongestCategoryName = 40;

/// Throws unless the name can stand as it is in a mail header and a Sieve string.
void require_category_name(const std::string& name);

/// Names differ in more than their letter case.
bool same_category(std::string_view one, std::string_view other);

}  // namespace thresher
