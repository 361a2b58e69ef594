#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// The ISO 639-1 code of the language that valid UTF-8 text begins in. Empty if the text is too short
/// to tell, or its language has no such code.
std::string identify_language(std::string_view text);

}  // namespace thresher
