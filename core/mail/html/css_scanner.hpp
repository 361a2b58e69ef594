#pragma once

#include <string_view>

namespace thresher {

constexpr bool is_css_space(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f';
}

/// Finds the punctuation that divides CSS.
class CssScanner {
 public:
  explicit CssScanner(std::string_view css) : css_(css) {}

  /// The first of one or two `stops` from `at` on that is outside strings, parentheses and comments,
  /// or the end.
  std::size_t find(std::size_t at, std::string_view stops);

  /// Whether it has passed a bracket, brace or control character, after which a browser may divide
  /// declarations in another way.
  bool met_unusual_syntax() const { return met_unusual_syntax_; }

 private:
  std::string_view css_;
  bool met_unusual_syntax_ = false;
};

}  // namespace thresher
