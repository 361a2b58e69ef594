#pragma once

#include <string_view>
#include <vector>

namespace thresher {

/// The closed word classes of English, in lower case: words that any topic needs.
std::vector<std::string_view> english_function_words();

}  // namespace thresher
