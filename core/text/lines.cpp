#include "core/text/lines.hpp"

#include <utility>

#include "core/text/ascii.hpp"

namespace thresher {

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

bool has_bare_cr_line_ends(std::string_view text) {
  // A CR at the very end may be the first half of a CRLF.
  return text.find('\n') == std::string_view::npos && text.find('\r') < text.size() - 1;
}

void normalise_line_ends(std::string& text) {
  if (text.find('\r') == std::string::npos) return;
  std::string normal;
  normal.reserve(text.size());
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t first_cr = ascii::find_or_end(text, '\r', at);
    normal.append(text, at, first_cr - at);
    at = ascii::skip(text, first_cr, [](char c) { return c == '\r'; });
    if (text[at] != '\n') normal.append(at - first_cr, '\n');
  }
  text = std::move(normal);
}

std::string_view with_line_feeds(std::string_view bytes, std::string& copy) {
  if (!has_bare_cr_line_ends(bytes)) return bytes;
  copy = bytes;
  normalise_line_ends(copy);
  return copy;
}

std::string_view without_comment(std::string_view line) {
  for (auto at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    if (at == 0 || ascii::is_blank(line[at - 1])) return ascii::trim_end(line.substr(0, at));
  }
  return ascii::trim_end(line);
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, ascii::find_or_end(text, '\n') + 1);
  text.remove_prefix(line.size());
  return line;
}

}  // namespace thresher
