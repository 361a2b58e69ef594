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

  bool operator==(const FontSize&) const = default;
};

/// The properties that decide whether text can be seen.
struct Declarations {
  Declared<bool> no_display;
  Declared<bool> no_opacity;
  Declared<bool> invisible;
  Declared<bool> no_height;
  Declared<bool> clips;
  Declared<bool> in_flow;  ///< False for an absolute or fixed position.
  Declared<bool> far_off;  ///< `left` or `top` lies far outside the window.
  Declared<bool> effects;  ///< Unknown if something may enlarge the letters or draw them in another way.
  Declared<FontSize> font_size;
  Colour colour;
  Colour background;

  /// Adds declarations of unknown precedence: where the two disagree, the property is unknown.
  void merge(const Declarations& other);

  /// Takes from `weaker` what is not declared here.
  void fall_back_on(const Declarations& weaker);

  /// For declarations that may or may not apply. They hide nothing, but can still make text visible.
  Declarations doubted() const;

  static Declarations all_unknown();
};

/// Reads "color: red; display: none".
Declarations parse_declarations(std::string_view css);

/// Reads "#fff", "#ffffff", "rgb(255, 255, 255)" or "white".
Colour parse_colour(std::string_view text);

/// The first of one or two `stops` from `at` on that is outside strings, parentheses and comments,
/// or the end.
std::size_t find_css_stop(std::string_view css, std::size_t at, std::string_view stops);

}  // namespace thresher
