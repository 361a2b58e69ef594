#include "core/mail/html/selector.hpp"

#include "core/mail/html/css_scanner.hpp"
#include "core/mail/html/tag.hpp"

namespace thresher {
namespace {

// These take what they name off the front of `text`, and return false if it is not there.

bool take_sign(std::string_view& text, std::string_view signs) {
  if (text.empty() || std::ranges::find(signs, text.front()) == signs.end()) return false;
  text.remove_prefix(1);
  return true;
}

bool take_css_spaces(std::string_view& text) {
  const std::size_t count = ascii::skip(text, 0, is_css_space);
  text.remove_prefix(count);
  return count > 0;
}

bool take_identifier(std::string_view& text) {
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  const std::size_t end = ascii::skip(text, 0, is_in_css_name);
  if (end == first || ascii::is_digit(text[first])) return false;
  text.remove_prefix(end);
  return true;
}

bool take_css_string(std::string_view& text) {
  const std::string_view quote = text.substr(0, 1);
  if (!take_sign(text, "\"'")) return false;
  text.remove_prefix(ascii::skip(text, 0, [&](char c) { return c != quote[0] && c != '\\' && c >= ' '; }));
  return take_sign(text, quote);
}

// What follows the "[" of [hidden] or [href^="tel"].
bool take_attribute_test(std::string_view& text) {
  if (!take_identifier(text)) return false;
  if (take_sign(text, "]")) return true;
  take_sign(text, "~|^$*");
  return take_sign(text, "=") && (take_identifier(text) || take_css_string(text)) && take_sign(text, "]");
}

bool take_pseudo_class(std::string_view& text) {
  const std::string_view name = text.substr(0, ascii::skip(text, 0, is_in_css_name));
  text.remove_prefix(name.size());
  switch (name_key(name)) {
    case "link"_key:
    case "visited"_key:
    case "hover"_key:
    case "active"_key:
    case "focus"_key:
    case "root"_key:
    case "first-child"_key:
    case "last-child"_key:
      return true;
    default:
      return false;
  }
}

// "a.b:hover"
bool take_compound(std::string_view& text) {
  for (bool any = take_sign(text, "*") || take_identifier(text);; any = true) {
    if (take_sign(text, ".#")) {
      if (!take_identifier(text)) return false;
    } else if (take_sign(text, "[")) {
      if (!take_attribute_test(text)) return false;
    } else if (take_sign(text, ":")) {
      if (!take_pseudo_class(text)) return false;
    } else {
      return any;
    }
  }
}

}  // namespace

bool are_surely_valid(std::string_view selectors) {
  while (true) {
    take_css_spaces(selectors);
    if (!take_compound(selectors)) return false;
    const bool spaced = take_css_spaces(selectors);
    if (selectors.empty()) return true;
    if (!take_sign(selectors, ",>+~") && !spaced) return false;
  }
}

}  // namespace thresher
