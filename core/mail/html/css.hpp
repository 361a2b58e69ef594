#pragma once

#include <string_view>

#include "core/mail/html/css_values.hpp"

namespace thresher {

/// The properties that decide whether text can be seen.
struct Declarations {
  Declared<bool> no_display;
  Declared<bool> no_opacity;
  Declared<bool> invisible;
  Declared<bool> no_height;
  Declared<bool> clips;
  Declared<bool> in_flow;     ///< False for an absolute or fixed position.
  Declared<bool> far_off;     ///< `left` or `top` lies far outside the window.
  Declared<bool> effects;     ///< Unknown if something may enlarge the letters or draw them in another way.
  Declared<bool> unreadable;  ///< Unknown if a browser may ignore or misplace the others.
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

  bool operator==(const Declarations&) const = default;
};

/// Reads "color: red; display: none".
Declarations parse_declarations(std::string_view css);

}  // namespace thresher
