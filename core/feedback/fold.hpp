#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// A name without its letter case, in any script, and in one Unicode form. Invalid UTF-8 is replaced.
std::string folded_name(std::string_view name);

}  // namespace thresher
