#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace thresher {

/// How many bytes must be added, dropped or replaced.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// The candidate that `word` most likely is a misspelling of, if any is close. For dotted keys, a key
/// at the wrong level counts as close.
std::optional<std::string> likely_meant(std::string_view word, std::span<const std::string> candidates);

}  // namespace thresher
