#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// `text` with its character references replaced, as a browser does it. The result may lie in `buffer`.
std::string_view decode_entities(std::string_view text, bool in_attribute, std::string& buffer);

}  // namespace thresher
