#pragma once

#include <cstdint>
#include <string_view>

namespace thresher {

/// A property that is not declared, is declared with a value that we understand, or may have any value.
template <class T>
struct Declared {
  enum class State : std::uint8_t { absent, known, unknown };

  T value{};
  State state = State::absent;

  static Declared as(T known_value) { return {known_value, State::known}; }
  static Declared unknown() { return {T{}, State::unknown}; }
  bool is_known() const { return state == State::known; }
  bool is_absent() const { return state == State::absent; }
  bool is(T other) const { return is_known() && value == other; }
  bool operator==(const Declared&) const = default;
};

using Colour = Declared<std::uint32_t>;

/// A value of `Declarations::colour` beside those of the form 0xRRGGBB.
inline constexpr std::uint32_t kTransparent = 1 << 24;

struct FontSize {
  float pixels = 0;
  float of_parent = 0;  ///< The size is `pixels` plus this share of the parent's.
  bool exact = true;    ///< False if the browser, the root's size or the doctype may make it larger.

  bool operator==(const FontSize&) const = default;
};

/// Reads "#fff", "#ffffff", "rgb(255, 255, 255)" or "white".
Colour parse_colour(std::string_view text);

/// Reads "12px", "9pt", "1.5em" or "80%".
Declared<FontSize> parse_font_size(std::string_view text);

/// Whether `text` is the number 0, alone or with `unit`.
bool is_zero(std::string_view text, std::string_view unit);

/// Whether a `left` or `top` of this length lies far outside the window.
bool is_far_negative(std::string_view length);

}  // namespace thresher
