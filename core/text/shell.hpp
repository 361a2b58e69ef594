#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/text/ascii.hpp"

namespace thresher {

/// `text` as one word for a shell.
inline std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return ascii::is_alnum(c) || std::string_view("/._-:@=").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

}  // namespace thresher
