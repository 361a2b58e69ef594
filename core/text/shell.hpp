#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// `text` as one word for a shell.
std::string shell_word(std::string_view text);

}  // namespace thresher
