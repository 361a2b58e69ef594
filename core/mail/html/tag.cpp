#include "core/mail/html/tag.hpp"

namespace thresher {
namespace {

constexpr bool is_html_space(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == '\f';
}

std::string_view read_attribute_value(std::string_view html, std::size_t& at) {
  const std::size_t start = ascii::skip(html, at, is_html_space);
  if (start < html.size() && (html[start] == '"' || html[start] == '\'')) {
    // A quote that is never closed would swallow the rest, so it counts as none.
    if (const std::size_t end = html.find(html[start], start + 1); end != std::string_view::npos) {
      at = end + 1;
      return html.substr(start + 1, end - start - 1);
    }
  }
  at = ascii::skip(html, start, [](char c) { return !is_html_space(c) && c != '>'; });
  return html.substr(start, at - start);
}

}  // namespace

const Attribute* Tag::find(std::uint64_t attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &Attribute::key);
  return found == attributes.end() ? nullptr : &*found;
}

std::size_t read_tag(std::string_view html, std::size_t at, Tag& tag) {
  const auto in_name = [](char c) { return c > '>' || (!is_html_space(c) && c != '/' && c != '>'); };
  const std::size_t first = at;
  tag.closing = html[++at] == '/';
  if (tag.closing) ++at;
  std::size_t start = at;
  at = ascii::skip(html, at, in_name);
  tag.name = html.substr(start, at - start);
  tag.key = name_key(tag.name);
  tag.over_limit = false;
  tag.attributes.clear();
  while (true) {
    start = ascii::skip(html, at, [](char c) { return is_html_space(c) || c == '/'; });
    if (start == html.size() || html[start] == '>') {
      tag.source = html.substr(first, start + 1 - first);
      return first + tag.source.size();
    }
    at = ascii::skip(html, start + 1, [&](char c) { return in_name(c) && c != '='; });
    const std::string_view name = html.substr(start, at - start);
    at = ascii::skip(html, at, is_html_space);
    const bool has_value = at < html.size() && html[at] == '=';
    const std::string_view value = has_value ? read_attribute_value(html, ++at) : std::string_view();
    tag.over_limit = tag.attributes.size() == Tag::kMaxAttributes;
    if (!tag.over_limit) tag.attributes.push_back({name_key(name), name, value});
  }
}

}  // namespace thresher
