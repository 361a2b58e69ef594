#include "core/mail/html/css_scanner.hpp"

#include <array>
#include <cstdint>

#include "core/text/ascii.hpp"
#include "core/text/lanes.hpp"

namespace thresher {
namespace {

enum class CssByte : std::uint8_t { plain, punctuation, bracket, control };

constexpr auto kCssBytes = [] {
  std::array<CssByte, 256> table{};
  std::fill_n(table.begin(), ' ', CssByte::control);
  table['\t'] = CssByte::plain;
  for (const unsigned char c : std::string_view("\"'()\\/;,\n\r")) table[c] = CssByte::punctuation;
  for (const unsigned char c : std::string_view("{}[]")) table[c] = CssByte::bracket;
  return table;
}();

// Passes plain bytes sixteen at a time. It may stop at one, but never passes another kind.
std::size_t skip_plain_css(std::string_view css, std::size_t at) {
  for (; at + sizeof(Lanes) <= css.size(); at += sizeof(Lanes)) {
    const Lanes c = load_lanes(&css[at]);
    const Lanes bracket_or_backslash = (c | ('a' - 'A')) > 'z';
    const std::size_t run = first_set((c < ' ') | (c == '"') | ((c >= '\'') & (c <= ',')) | (c == '/') |
                                      (c == ';') | bracket_or_backslash);
    if (run < sizeof(Lanes)) return at + run;
  }
  return ascii::skip(css, at, [](unsigned char c) { return kCssBytes[c] == CssByte::plain; });
}

// In one of these, quotes and comment marks are letters like any other.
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
  char closer = 0;  // Of the current string or bare URL.
  for (; (at = skip_plain_css(css, at)) < css.size(); ++at) {
    const char c = css[at];
    const CssByte kind = kCssBytes[static_cast<unsigned char>(c)];
    if (kind == CssByte::plain) continue;
    met_oddity_ |= kind == CssByte::control || (kind == CssByte::bracket && closer == 0);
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
