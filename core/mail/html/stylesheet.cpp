#include "core/mail/html/stylesheet.hpp"

#include <array>
#include <functional>
#include <optional>
#include <utility>

#include "core/mail/html/css_scanner.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr bool is_in_css_name(char c) {
  return ascii::is_alnum(c) || c == '-' || c == '_' || ascii::is_8bit(c);
}

bool is_css_identifier(std::string_view name) {
  if (name.starts_with('-')) name.remove_prefix(1);
  return !name.empty() && !ascii::is_digit(name.front());
}

bool is_common_pseudo_class(std::string_view name) {
  return std::ranges::any_of(std::array{"link", "visited", "hover", "active", "focus"},
                             [&](std::string_view common) { return ascii::equals(name, common); });
}

// Whether a list such as "td > a:hover, .b" has only selectors that every browser accepts. A browser that
// refuses one of them drops the whole rule.
bool are_surely_valid(std::string_view selectors) {
  for (std::size_t at = 0;;) {
    const std::string_view rest = selectors.substr(ascii::skip(selectors, at, is_css_space));
    const bool pseudo = rest.starts_with(':');
    const std::size_t start = pseudo || rest.starts_with('.') || rest.starts_with('#') ? 1 : 0;
    const std::size_t end = ascii::skip(rest, start, is_in_css_name);
    const std::string_view name = rest.substr(start, end - start);
    if (!(pseudo ? is_common_pseudo_class(name) : is_css_identifier(name))) return false;
    selectors = rest.substr(ascii::skip(rest, end, is_css_space));
    if (selectors.empty()) return true;
    at = selectors.starts_with(',') || selectors.starts_with('>') ? 1 : 0;
  }
}

// Unlike tag names, classes and ids keep their case, and their sign tells them apart.
std::uint64_t selector_key(char sign, std::string_view name) {
  return std::hash<std::string_view>()(name) + static_cast<unsigned char>(sign);
}

// Skips white space, comments, and the HTML comment marks that old mail puts around a style sheet.
std::size_t skip_css_filler(std::string_view css, std::size_t at) {
  while (true) {
    at = ascii::skip(css, at, is_css_space);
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
  CssScanner scanner(css);
  std::size_t depth = 0;     // How many blocks are open, such as @media or a nested rule.
  bool after_stray = false;  // To a browser, a stray "}" is part of the next selector.
  for (std::size_t at = 0; (at = skip_css_filler(css, at)) < css.size() && !over_limit();) {
    if (css[at] == '}') {
      after_stray = depth == 0;
      depth -= depth > 0 ? 1 : 0;
      ++at;
      continue;
    }
    const bool at_rule = css[at] == '@';
    const std::size_t open = scanner.find(at, at_rule ? "{;" : "{}");
    if (open == css.size()) return;
    const std::string_view prelude = css.substr(at, open - at);
    if (css[open] != '{') {
      conditional |= ascii::starts_with(prelude, "@namespace");
      at = at_rule ? open + 1 : open;
      continue;
    }
    const bool doubtful = std::exchange(after_stray, false) || conditional || depth > 0;
    const std::size_t close = at_rule ? open : scanner.find(open + 1, "{}");
    if (close < css.size() && css[close] == '{') {
      if (!at_rule) add_rule(prelude, Declarations::all_unknown(), true);
      ++depth;
      // The selector of an inner rule follows the declarations of the outer one.
      at = open + 1;
      for (std::size_t end = 0; at < close && (end = scanner.find(at, ";{")) < close;) at = end + 1;
      continue;
    }
    add_rule(prelude, parse_declarations(css.substr(open + 1, close - open - 1)), doubtful);
    at = std::min(close + 1, css.size());
  }
}

void Stylesheet::add_rule(std::string_view selectors, const Declarations& declarations, bool conditional) {
  empty_ = false;
  const Declarations doubted = declarations.doubted();
  std::optional<bool> applies;
  CssScanner scanner(selectors);
  for (std::size_t start = 0; start < selectors.size() && !over_limit();) {
    const std::size_t end = scanner.find(start, ",");
    const auto [declared, certain] = slot_for(ascii::trim(selectors.substr(start, end - start)));
    if (certain && !applies) applies = !conditional && are_surely_valid(selectors);
    declared.merge(certain && *applies ? declarations : doubted);
    start = end + 1;
  }
}

Stylesheet::RuleSlot Stylesheet::slot_for(std::string_view selector) {
  // The element that a selector picks is named last: "a" in "td > a:hover".
  std::string_view subject = selector;
  if (subject.ends_with(']')) subject = subject.substr(0, subject.rfind('['));
  const auto combines = [](char c) { return is_css_space(c) || c == '>' || c == '+' || c == '~'; };
  subject = {std::find_if(subject.rbegin(), subject.rend(), combines).base(), subject.end()};
  const char sign = subject.starts_with('.') || subject.starts_with('#') ? subject.front() : '\0';
  const std::size_t start = sign != 0 ? 1 : 0;
  const std::size_t end = ascii::skip(subject, start, is_in_css_name);
  const std::string_view name = subject.substr(start, end - start);
  const auto obscures = [](char c) { return c == '\\' || c == ')' || c == ']'; };
  if (name.empty() || std::ranges::any_of(subject, obscures)) return {universal_, false};
  if (sign == 0 && subject == selector && subject.substr(end).starts_with('.') &&
      ascii::skip(subject, end + 1, is_in_css_name) == subject.size()) {
    const std::uint64_t tag_and_class = name_key(name) ^ selector_key('.', subject.substr(end + 1));
    return {rules_[tag_and_class], true};
  }
  return {rules_[sign != 0 ? selector_key(sign, name) : name_key(name)], end == selector.size()};
}

Declarations Stylesheet::match(std::uint64_t tag, std::string_view classes, std::string_view id) const {
  Declarations matched = universal_;
  if (rules_.empty()) return matched;
  const auto apply_rule = [&](std::uint64_t key) {
    if (const auto rule = rules_.find(key); rule != rules_.end()) matched.merge(rule->second);
  };
  apply_rule(tag);
  if (!id.empty()) apply_rule(selector_key('#', id));
  for (std::size_t at = 0; (at = ascii::skip(classes, at, is_css_space)) < classes.size();) {
    const std::size_t end = ascii::skip(classes, at, [](char c) { return !is_css_space(c); });
    const std::uint64_t key = selector_key('.', classes.substr(at, end - at));
    apply_rule(key);
    apply_rule(tag ^ key);
    at = end;
  }
  return matched;
}

}  // namespace thresher
