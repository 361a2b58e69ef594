#include "core/mail/html/css_values.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "core/mail/html/tag.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

// Takes a number that is not negative off the front of `text`.
std::optional<float> take_number(std::string_view& text) {
  float number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number) || number < 0 || end[-1] == '.') return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

constexpr auto kNamedColours = std::to_array<std::pair<std::string_view, std::uint32_t>>({
    {"aqua", 0x00FFFF},    {"black", 0x000000},   {"blue", 0x0000FF},   {"cyan", 0x00FFFF},
    {"fuchsia", 0xFF00FF}, {"gray", 0x808080},    {"green", 0x008000},  {"grey", 0x808080},
    {"lime", 0x00FF00},    {"magenta", 0xFF00FF}, {"maroon", 0x800000}, {"navy", 0x000080},
    {"olive", 0x808000},   {"orange", 0xFFA500},  {"purple", 0x800080}, {"red", 0xFF0000},
    {"silver", 0xC0C0C0},  {"snow", 0xFFFAFA},    {"teal", 0x008080},   {"white", 0xFFFFFF},
    {"yellow", 0xFFFF00},
});

Colour named_colour(std::string_view text) {
  for (const auto& [name, rgb] : kNamedColours) {
    if (ascii::equals(text, name)) return Colour::as(rgb);
  }
  return Colour::unknown();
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
  int commas = 0;  // Browsers accept commas between all channels or between none.
  for (int channel = 0; channel < 3; ++channel) {
    arguments = ascii::trim(arguments);
    if (channel > 0 && arguments.starts_with(',')) {
      arguments = ascii::trim(arguments.substr(1));
      ++commas;
    }
    const auto value = take_number(arguments);
    if (!value) return Colour::unknown();
    rgb = rgb << 8 | static_cast<std::uint32_t>(std::min(*value, 255.0F));
  }
  return commas != 1 && ascii::trim(arguments) == ")" ? Colour::as(rgb) : Colour::unknown();
}

}  // namespace

Colour parse_colour(std::string_view text) {
  if (text.starts_with('#')) return hex_colour(text.substr(1));
  return ascii::starts_with(text, "rgb(") ? rgb_colour(text.substr(4)) : named_colour(text);
}

Declared<FontSize> parse_font_size(std::string_view text) {
  using Size = Declared<FontSize>;
  const auto number = take_number(text);
  if (!number) return ascii::equals(text, "inherit") ? Size::as({.of_parent = 1}) : Size::unknown();
  switch (name_key(text)) {
    case ""_key:
      return Size::as({.pixels = *number, .exact = false});
    case "px"_key:
      return Size::as({.pixels = *number});
    case "pt"_key:
      return Size::as({.pixels = *number * 4 / 3});
    case "rem"_key:
      return Size::as({.pixels = *number * 16, .exact = false});
    case "em"_key:
      return Size::as({.of_parent = *number});
    case "%"_key:
      return Size::as({.of_parent = *number / 100});
    default:
      return Size::unknown();
  }
}

bool is_zero(std::string_view text, std::string_view unit) {
  return take_number(text) == 0.0F && (text.empty() || ascii::equals(text, unit));
}

bool is_far_negative(std::string_view length) {
  constexpr float kFarPixels = 999;
  if (!length.starts_with('-')) return false;
  length.remove_prefix(1);
  return take_number(length).value_or(0) >= kFarPixels;
}

}  // namespace thresher
