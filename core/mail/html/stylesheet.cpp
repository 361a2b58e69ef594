#include "core/mail/html/stylesheet.hpp"

#include <functional>

namespace thresher {
namespace {

// Unlike tag names, classes and ids keep their case, and their sign tells them apart.
std::uint64_t selector_key(char sign, std::string_view name) {
  return std::hash<std::string_view>()(name) + static_cast<unsigned char>(sign);
}

bool is_in_css_name(char c) {
  return ascii::is_alnum(c) || c == '-' || c == '_' || ascii::is_8bit(c);
}

// Skips white space, comments, and the HTML comment marks that old mail puts around a style sheet.
std::size_t skip_css_filler(std::string_view css, std::size_t at) {
  while (true) {
    at = ascii::skip(css, at, ascii::is_blank);
    const std::string_view rest = css.substr(at);
    if (rest.starts_with("/*")) {
      at = std::min(std::min(css.find("*/", at + 2), css.size()) + 2, css.size());
    } else if (rest.starts_with("<!--")) {
      at += 4;
    } else if (rest.starts_with("-->")) {
      at += 3;
    } else {
      return at;
    }
  }
}

}  // namespace

void Stylesheet::add(std::string_view css, bool conditional) {
  std::size_t depth = 0;  // Of blocks such as @media.
  for (std::size_t at = 0; (at = skip_css_filler(css, at)) < css.size() && !overfull();) {
    if (css[at] == '}') {
      depth -= depth > 0 ? 1 : 0;
      ++at;
      continue;
    }
    const bool at_rule = css[at] == '@';
    const std::size_t open = find_css_stop(css, at, at_rule ? "{;" : "{}");
    if (open == css.size()) return;
    if (css[open] != '{') {
      at = at_rule ? open + 1 : open;
      continue;
    }
    if (at_rule) {
      ++depth;
      at = open + 1;
      continue;
    }
    const std::size_t close = find_css_stop(css, open + 1, "}");
    const Declarations declarations = parse_declarations(css.substr(open + 1, close - open - 1));
    const std::string_view selectors = css.substr(at, open - at);
    for (std::size_t start = 0; start < selectors.size() && !overfull();) {
      const std::size_t end = find_css_stop(selectors, start, ",");
      add_selector(ascii::trim(selectors.substr(start, end - start)), declarations, conditional || depth > 0);
      start = end + 1;
    }
    at = std::min(close + 1, css.size());
  }
}

void Stylesheet::add_selector(std::string_view selector, const Declarations& declarations, bool conditional) {
  // The element that a selector picks is named last: "a" in "td > a:hover".
  std::string_view subject = selector;
  if (subject.ends_with(']')) subject = subject.substr(0, subject.rfind('['));
  subject.remove_prefix(subject.find_last_of(" \t\n>+~") + 1);
  const char sign = subject.starts_with('.') || subject.starts_with('#') ? subject.front() : '\0';
  const std::size_t start = sign != 0 ? 1 : 0;
  const std::size_t end = ascii::skip(subject, start, is_in_css_name);
  const std::string_view name = subject.substr(start, end - start);
  if (name.empty() || subject.find_first_of("\\)]") != std::string_view::npos)
    return universal_.merge(declarations.doubted());
  if (sign == 0 && subject == selector && subject.substr(end).starts_with('.') &&
      ascii::skip(subject, end + 1, is_in_css_name) == subject.size()) {
    const std::uint64_t tag_and_class = name_key(name) ^ selector_key('.', subject.substr(end + 1));
    return rules_[tag_and_class].merge(conditional ? declarations.doubted() : declarations);
  }
  const bool certain = !conditional && end == selector.size();
  rules_[sign != 0 ? selector_key(sign, name) : name_key(name)].merge(certain ? declarations
                                                                              : declarations.doubted());
}

Declarations Stylesheet::match(std::uint64_t tag, std::string_view classes, std::string_view id) const {
  Declarations matched = universal_;
  if (rules_.empty()) return matched;
  const auto add_rule = [&](std::uint64_t key) {
    if (const auto rule = rules_.find(key); rule != rules_.end()) matched.merge(rule->second);
  };
  add_rule(tag);
  if (!id.empty()) add_rule(selector_key('#', id));
  for (std::size_t at = 0; (at = ascii::skip(classes, at, ascii::is_blank)) < classes.size();) {
    const std::size_t end = ascii::skip(classes, at, std::not_fn(ascii::is_blank));
    const std::uint64_t key = selector_key('.', classes.substr(at, end - at));
    add_rule(key);
    add_rule(tag ^ key);
    at = end;
  }
  return matched;
}

}  // namespace thresher
