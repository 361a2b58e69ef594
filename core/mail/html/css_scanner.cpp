#include "core/mail/html/css_scanner.hpp"

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

// Inside url(...) without quotes, quotes and comment marks have no special meaning.
bool opens_bare_url(std::string_view css, std::size_t parenthesis) {
  constexpr std::string_view kName = "url";
  if (parenthesis < kName.size() || !ascii::starts_with(css.substr(parenthesis - kName.size()), kName))
    return false;
  const std::string_view rest = css.substr(ascii::skip(css, parenthesis + 1, is_css_space));
  return !rest.starts_with('"') && !rest.starts_with('\'');
}

}  // namespace

std::size_t CssScanner::find(std::size_t at, std::string_view stops) {
  const std::string_view css = css_;
  std::size_t depth = 0;
  char closer = 0;  // The character that ends the current string or bare URL.
  for (; at < css.size(); ++at) {
    const char c = css[at];
    if (ascii::is_alnum(c) || c == ' ') continue;
    const bool control = ascii::is_blank(c) && c != '\t' && c != '\n' && c != '\r';
    const bool bracket = c == '{' || c == '}' || c == '[' || c == ']';
    met_unusual_syntax_ |= control || (bracket && closer == 0);
    if (c == '\\') {
      ++at;
    } else if (closer != 0) {
      if (c == closer || (closer != ')' && (c == '\n' || c == '\r'))) closer = 0;
    } else if (c == '"' || c == '\'') {
      closer = c;
    } else if (c == '(' && opens_bare_url(css, at)) {
      closer = ')';
    } else if (c == '(') {
      ++depth;
    } else if (c == '/' && css.substr(at).starts_with("/*")) {
      at = std::min(css.find("*/", at + 2), css.size()) + 1;
    } else if (depth > 0) {
      if (c == ')') --depth;
    } else if (c == stops.front() || c == stops.back()) {
      return at;
    }
  }
  return css.size();
}

}  // namespace thresher
