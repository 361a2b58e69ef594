#include "core/mail/html/css.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/mail/html/tag.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

template <class Visit>
void for_each_property(Declarations& ours, const Declarations& theirs, Visit visit) {
  visit(ours.no_display, theirs.no_display);
  visit(ours.no_opacity, theirs.no_opacity);
  visit(ours.invisible, theirs.invisible);
  visit(ours.no_height, theirs.no_height);
  visit(ours.clips, theirs.clips);
  visit(ours.in_flow, theirs.in_flow);
  visit(ours.far_off, theirs.far_off);
  visit(ours.effects, theirs.effects);
  visit(ours.font_size, theirs.font_size);
  visit(ours.colour, theirs.colour);
  visit(ours.background, theirs.background);
}

// Takes a number that is not negative off the front of `text`.
std::optional<float> take_number(std::string_view& text) {
  float number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

Colour named_colour(std::string_view name) {
  switch (name_key(name)) {
    case "black"_key:
      return Colour::as(0x000000);
    case "white"_key:
      return Colour::as(0xFFFFFF);
    case "snow"_key:
      return Colour::as(0xFFFAFA);
    case "silver"_key:
      return Colour::as(0xC0C0C0);
    case "gray"_key:
    case "grey"_key:
      return Colour::as(0x808080);
    case "red"_key:
      return Colour::as(0xFF0000);
    case "maroon"_key:
      return Colour::as(0x800000);
    case "orange"_key:
      return Colour::as(0xFFA500);
    case "yellow"_key:
      return Colour::as(0xFFFF00);
    case "olive"_key:
      return Colour::as(0x808000);
    case "lime"_key:
      return Colour::as(0x00FF00);
    case "green"_key:
      return Colour::as(0x008000);
    case "aqua"_key:
    case "cyan"_key:
      return Colour::as(0x00FFFF);
    case "teal"_key:
      return Colour::as(0x008080);
    case "blue"_key:
      return Colour::as(0x0000FF);
    case "navy"_key:
      return Colour::as(0x000080);
    case "fuchsia"_key:
    case "magenta"_key:
      return Colour::as(0xFF00FF);
    case "purple"_key:
      return Colour::as(0x800080);
    default:
      return Colour::unknown();
  }
}

Colour hex_colour(std::string_view digits) {
  if (digits.size() != 3 && digits.size() != 6) return Colour::unknown();
  std::uint32_t rgb = 0;
  for (const char digit : digits) {
    const int value = ascii::hex_value(digit);
    if (value < 0) return Colour::unknown();
    rgb = digits.size() == 3 ? rgb << 8 | value * 0x11 : rgb << 4 | value;
  }
  return Colour::as(rgb);
}

Colour rgb_colour(std::string_view arguments) {
  std::uint32_t rgb = 0;
  for (int channel = 0; channel < 3; ++channel) {
    arguments.remove_prefix(ascii::skip(arguments, 0, [](char c) { return c == ' ' || c == ','; }));
    const auto value = take_number(arguments);
    if (!value) return Colour::unknown();
    rgb = rgb << 8 | static_cast<std::uint32_t>(std::min(*value, 255.0F));
  }
  return ascii::trim(arguments) == ")" ? Colour::as(rgb) : Colour::unknown();
}

Declared<FontSize> parse_font_size(std::string_view text) {
  using Size = Declared<FontSize>;
  const auto number = take_number(text);
  if (!number) return ascii::equals(text, "inherit") ? Size::as({.of_parent = 1}) : Size::unknown();
  switch (name_key(text)) {
    case ""_key:
    case "px"_key:
      return Size::as({.pixels = *number});
    case "pt"_key:
      return Size::as({.pixels = *number * 4 / 3});
    case "rem"_key:
      return Size::as({.pixels = *number * 16});
    case "em"_key:
      return Size::as({.of_parent = *number});
    case "%"_key:
      return Size::as({.of_parent = *number / 100});
    default:
      return Size::unknown();
  }
}

bool is_zero(std::string_view text) {
  return take_number(text) == 0.0F && (text.empty() || ascii::equals(text, "px"));
}

bool is_far_negative(std::string_view length) {
  constexpr float kFar = 999;
  if (!length.starts_with('-')) return false;
  length.remove_prefix(1);
  return take_number(length).value_or(0) >= kFar;
}

// Properties that can show text, in descendants too, whatever its size and colour.
bool is_text_effect(std::uint64_t property) {
  switch (property) {
    case "zoom"_key:
    case "scale"_key:
    case "transform"_key:
    case "-webkit-transform"_key:
    case "text-shadow"_key:
    case "background-clip"_key:
    case "-webkit-background-clip"_key:
    case "-webkit-text-stroke"_key:
    case "-webkit-text-stroke-width"_key:
    case "-webkit-text-fill-color"_key:
      return true;
    default:
      return false;
  }
}

// Properties that we do not lay out but that can put text on another background or give it another colour.
bool moves_or_paints(std::uint64_t property) {
  switch (property) {
    case "background-image"_key:
    case "box-shadow"_key:
    case "-webkit-box-shadow"_key:
    case "filter"_key:
    case "mix-blend-mode"_key:
      return true;
    default:
      return false;
  }
}

// A later value may be invalid, or lose to an earlier one marked !important, so the two must agree.
template <class T>
void declare(Declared<T>& property, Declared<T> value) {
  if (!value.is_absent())
    property = property.is_absent() || property == value ? value : Declared<T>::unknown();
}

void read_declaration(std::uint64_t property, std::string_view value, Declarations& into) {
  const auto flag = Declared<bool>::as;
  switch (property) {
    case "display"_key:
      return declare(into.no_display, flag(ascii::equals(value, "none")));
    case "opacity"_key:
      return declare(into.no_opacity, flag(take_number(value) == 0.0F && value.empty()));
    case "visibility"_key:
      return declare(into.invisible, flag(ascii::equals(value, "hidden")));
    case "overflow"_key:
      return declare(into.clips, flag(ascii::equals(value, "hidden")));
    case "height"_key:
    case "max-height"_key:
      return declare(into.no_height, flag(is_zero(value)));
    case "min-height"_key:
    case "padding"_key:
    case "padding-top"_key:
    case "padding-bottom"_key:
      if (!is_zero(value)) declare(into.no_height, flag(false));
      return;
    case "position"_key:
      into.background = Colour::unknown();
      return declare(into.in_flow, flag(ascii::equals(value, "static") || ascii::equals(value, "relative")));
    case "left"_key:
    case "top"_key:
      if (is_far_negative(value)) declare(into.far_off, flag(true));
      return;
    case "font-size"_key:
      return declare(into.font_size, parse_font_size(value));
    case "font"_key:
      return declare(into.font_size, Declared<FontSize>::unknown());
    case "color"_key:
      return declare(into.colour,
                     ascii::equals(value, "transparent") ? Colour::as(kTransparent) : parse_colour(value));
    case "background"_key:
    case "background-color"_key:
      return declare(into.background, parse_colour(value));
    case "all"_key:
    case "animation"_key:
    case "animation-name"_key:
      into = Declarations::all_unknown();
      return;
    default:
      if (moves_or_paints(property)) into.background = Colour::unknown();
      if (is_text_effect(property) && value != "none" && value != "1")
        into.effects = Declared<bool>::unknown();
  }
}

constexpr auto kCssPunctuation = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : std::string_view("\"'()\\/;,{}\n")) table[c] = true;
  return table;
}();

}  // namespace

void Declarations::merge(const Declarations& other) {
  for_each_property(*this, other, [](auto& ours, const auto& theirs) { declare(ours, theirs); });
}

void Declarations::fall_back_on(const Declarations& weaker) {
  for_each_property(*this, weaker, [](auto& ours, const auto& theirs) {
    if (ours.is_absent()) ours = theirs;
  });
}

Declarations Declarations::doubted() const {
  Declarations result;
  for_each_property(result, *this, []<class T>(Declared<T>& ours, const Declared<T>& theirs) {
    bool hides = false;
    if constexpr (std::is_same_v<T, bool>) hides = theirs.is(true);
    if (!theirs.is_absent() && !hides) ours = Declared<T>::unknown();
  });
  return result;
}

Declarations Declarations::all_unknown() {
  Declarations result;
  for_each_property(result, {}, [](auto& ours, const auto&) { ours = ours.unknown(); });
  return result;
}

Colour parse_colour(std::string_view text) {
  if (text.starts_with('#')) return hex_colour(text.substr(1));
  return ascii::starts_with(text, "rgb(") ? rgb_colour(text.substr(4)) : named_colour(text);
}

std::size_t find_css_stop(std::string_view css, std::size_t at, std::string_view stops) {
  std::size_t depth = 0;
  char quote = 0;
  for (; at < css.size(); ++at) {
    const char c = css[at];
    if (!kCssPunctuation[static_cast<unsigned char>(c)]) continue;
    if (c == '\\') {
      ++at;
    } else if (quote != 0) {
      if (c == quote || c == '\n') quote = 0;
    } else if (c == '"' || c == '\'') {
      quote = c;
    } else if (c == '(') {
      ++depth;
    } else if (depth > 0) {
      if (c == ')') --depth;
    } else if (css.substr(at).starts_with("/*")) {
      at = std::min(css.find("*/", at + 2), css.size()) + 1;
    } else if (c == stops.front() || c == stops.back()) {
      return at;
    }
  }
  return css.size();
}

Declarations parse_declarations(std::string_view css) {
  Declarations declarations;
  for (std::size_t at = 0; at < css.size();) {
    const std::size_t end = find_css_stop(css, at, ";");
    std::string_view declaration = ascii::trim(css.substr(at, end - at));
    at = end + 1;
    while (declaration.starts_with("/*")) {
      const std::size_t close = declaration.find("*/", 2);
      declaration = close == std::string_view::npos ? "" : ascii::trim(declaration.substr(close + 2));
    }
    const std::size_t name_end =
        ascii::skip(declaration, 0, [](char c) { return c > '\\' || c == '-' || ascii::is_alnum(c); });
    const std::string_view rest = ascii::trim(declaration.substr(name_end));
    // An escape or a comment can disguise any property.
    if (rest.starts_with('\\') || rest.starts_with("/*")) return Declarations::all_unknown();
    if (!rest.starts_with(':')) continue;
    std::string_view value = ascii::trim(rest.substr(1));
    constexpr std::string_view kImportant = "!important";
    if (value.ends_with(kImportant)) value = ascii::trim(value.substr(0, value.size() - kImportant.size()));
    read_declaration(name_key(declaration.substr(0, name_end)), value, declarations);
  }
  return declarations;
}

}  // namespace thresher
