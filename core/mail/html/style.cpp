#include "core/mail/html/style.hpp"

#include <array>
#include <charconv>
#include <cstdlib>

#include "core/mail/html/entities.hpp"

namespace thresher {
namespace {

constexpr float kLargestFontPixels = 1000;

bool look_the_same(std::uint32_t a, std::uint32_t b) {
  constexpr int kSmallestSeenDifference = 12;
  const auto differs = [&](int shift) {
    return std::abs(static_cast<int>(a >> shift & 0xFF) - static_cast<int>(b >> shift & 0xFF)) >=
           kSmallestSeenDifference;
  };
  return !differs(0) && !differs(8) && !differs(16);
}

// Attributes may leave out the "#". Browsers read their other forms by rules of their own.
Colour attribute_colour(std::string_view value) {
  constexpr std::size_t kDigits = 6;
  value = ascii::trim(value);
  if (value.ends_with(')')) return Colour::unknown();
  const Colour colour = parse_colour(value);
  return colour.is_known() || value.size() != kDigits ? colour : parse_colour('#' + std::string(value));
}

// <font size=5>, <font size=+2>
Declared<FontSize> attribute_font_size(std::string_view value) {
  constexpr std::array<float, 7> kPixels{10, 13, 16, 18, 24, 32, 48};
  constexpr int kUsualStep = 3;
  value = ascii::trim(value);
  const bool relative = value.starts_with('+') || value.starts_with('-');
  if (value.starts_with('+')) value.remove_prefix(1);
  std::int16_t step = 0;
  if (std::from_chars(value.data(), value.data() + value.size(), step).ec != std::errc()) return {};
  return Declared<FontSize>::as(
      {.pixels = kPixels[std::clamp<int>(step + (relative ? kUsualStep : 0), 1, kPixels.size()) - 1],
       .exact = false});
}

bool takes_background(std::uint64_t tag) {
  switch (tag) {
    case "body"_key:
    case "table"_key:
    case "tbody"_key:
    case "thead"_key:
    case "tfoot"_key:
    case "tr"_key:
    case "td"_key:
    case "th"_key:
    case "marquee"_key:
      return true;
    default:
      return false;
  }
}

// What a browser's own style sheet and the attributes older than CSS declare.
Declarations default_declarations(const Tag& tag) {
  Declarations declared;
  switch (tag.key) {
    case "a"_key:
      declared.colour = Colour::unknown();
      break;
    case "mark"_key:
    case "dialog"_key:
      declared.colour = declared.background = Colour::unknown();
      break;
    case "svg"_key:
    case "math"_key:
      declared.unreadable = Declared<bool>::unknown();
      [[fallthrough]];
    case "button"_key:
    case "textarea"_key:
    case "select"_key:
      declared.colour = declared.background = Colour::unknown();
      declared.font_size = Declared<FontSize>::unknown();
      break;
    default:
      break;
  }
  // The first of two attributes with one name counts, so it is read last.
  for (auto attribute = tag.attributes.rbegin(); attribute != tag.attributes.rend(); ++attribute) {
    const std::uint64_t key = attribute->key;
    if (key == "hidden"_key && tag.key != "marquee"_key) declared.no_display = Declared<bool>::as(true);
    if (key == "bgcolor"_key && takes_background(tag.key))
      declared.background = attribute_colour(attribute->value);
    if (key == "size"_key && tag.key == "font"_key)
      declared.font_size = attribute_font_size(attribute->value);
    if ((key == "color"_key && tag.key == "font"_key) || (key == "text"_key && tag.key == "body"_key)) {
      declared.colour = attribute_colour(attribute->value);
    }
  }
  return declared;
}

std::string_view value_of(const Tag& tag, std::uint64_t key, std::string& buffer) {
  const Attribute* attribute = tag.find(key);
  return attribute == nullptr ? std::string_view() : decode_entities(attribute->value, true, buffer);
}

bool enlarges_text(std::uint64_t tag) {
  return tag == "big"_key || tag == "h1"_key || tag == "h2"_key || tag == "h3"_key;
}

Declarations declarations_of(const Tag& tag, const Stylesheet& sheet) {
  if (tag.over_limit) return Declarations::all_unknown();
  if (tag.attributes.empty() && sheet.empty()) return default_declarations(tag);
  Declarations declared = rules_for(tag, sheet);
  std::string buffer;
  if (const std::string_view css = value_of(tag, "style"_key, buffer); !css.empty())
    declared.merge(parse_declarations(css));
  declared.fall_back_on(default_declarations(tag));
  if (tag.find("background"_key) != nullptr) declared.background = Colour::unknown();
  return declared;
}

}  // namespace

Declarations rules_for(const Tag& tag, const Stylesheet& sheet) {
  if (sheet.empty()) return {};
  std::string classes;
  std::string id;
  return sheet.match(tag.key, value_of(tag, "class"_key, classes), value_of(tag, "id"_key, id));
}

Declarations rules_for_implied_rows(const Stylesheet& sheet) {
  Declarations rules = sheet.match("tbody"_key, {}, {});
  rules.merge(sheet.match("tr"_key, {}, {}));
  return rules;
}

bool Style::hides_text() const {
  if (removed || uncertain) return removed;
  if (invisible || clipped || font_pixels == 0) return true;
  if (effects) return false;
  if ((font_pixels < kSmallestLegiblePixels && exact_size) || colour.is(kTransparent)) return true;
  // Undeclared text is black, or white in a dark theme.
  return colour.is_known() && background.is_known() && look_the_same(colour.value, background.value);
}

Style Style::of_child(const Tag& tag, const Stylesheet& sheet) const {
  Style child = *this;
  if (tag.key == "table"_key) {
    // Without a modern doctype, a table inherits neither size nor colour.
    if (font_pixels < kSmallestLegiblePixels) child.font_pixels = kUsualFontPixels;
    child.exact_size = false;
    if (colour.is_known()) child.colour = Colour::unknown();
  }
  const Declarations declared = declarations_of(tag, sheet);
  const bool squashed = tag.key == "div"_key && declared.no_display.is_absent() &&
                        declared.no_height.is(true) && declared.clips.is(true);
  child.uncertain |= !declared.unreadable.is_absent();
  child.removed |= !child.uncertain && (declared.no_display.is(true) || declared.no_opacity.is(true));
  const bool in_flow = declared.in_flow.is_absent() || declared.in_flow.is(true);
  child.clipped = squashed || (clipped && in_flow);
  child.far_off |= !in_flow && declared.far_off.is(true);
  child.effects |= !declared.effects.is_absent();
  if (!declared.invisible.is_absent()) child.invisible = declared.invisible.is(true);
  if (declared.font_size.is_known()) {
    const FontSize size = declared.font_size.value;
    child.font_pixels = std::min(kLargestFontPixels, size.pixels + size.of_parent * child.font_pixels);
    child.exact_size =
        size.exact && (size.of_parent == 0 || exact_size) && child.font_pixels < kLargestFontPixels;
  } else if (!declared.font_size.is_absent()) {
    child.font_pixels = kUsualFontPixels;
    child.exact_size = false;
  } else if (enlarges_text(tag.key)) {
    child.exact_size = false;
  }
  if (!declared.colour.is_absent()) child.colour = declared.colour;
  if (!declared.background.is_absent()) child.background = declared.background;
  if (tag.key == "table"_key && !sheet.empty()) child.allow_for(rules_for_implied_rows(sheet));
  return child;
}

bool Style::is_repainted_by(const Declarations& rules) const {
  return !rules.background.is_absent() && rules.background != background;
}

void Style::allow_for(const Declarations& rules) {
  const bool may_show =
      !rules.font_size.is_absent() || !rules.colour.is_absent() || !rules.invisible.is_absent();
  uncertain |= !rules.unreadable.is_absent() || (may_show && hides_text());
  effects |= !rules.effects.is_absent();
  exact_size &= rules.font_size.is_absent();
  if (is_repainted_by(rules)) background = Colour::unknown();
}

}  // namespace thresher
