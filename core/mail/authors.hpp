#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace thresher {

/// The first 16 distinct addresses in the From headers of a message, in lower case. They are read before
/// encoded words are decoded, so that no display name can pass for one.
std::vector<std::string> authors_of(std::string_view bytes);

}  // namespace thresher
