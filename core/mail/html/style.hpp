#pragma once

#include "core/mail/html/css.hpp"
#include "core/mail/html/stylesheet.hpp"
#include "core/mail/html/tag.hpp"

namespace thresher {

/// How the text in an element looks. Whatever is in doubt leaves it visible.
struct Style {
  static constexpr float kUsualFontPixels = 16;
  static constexpr float kSmallestLegiblePixels = 2;

  bool removed = false;    ///< By `display` or `opacity`, which nothing inside can undo.
  bool invisible = false;  ///< By `visibility`, which an element inside can undo.
  bool clipped = false;    ///< In a box without height, which only a positioned element can leave.
  bool far_off = false;    ///< Placed outside the window, in those clients that obey `position`.
  bool effects = false;    ///< Size and colour do not tell how the text looks.
  bool uncertain = false;  ///< What we read of this element cannot be trusted, so it hides nothing more.
  /// False if the letters may be larger than `font_pixels`, unless that is 0. Browsers enlarge a tiny size
  /// that derives from their default size.
  bool exact_size = false;
  float font_pixels = kUsualFontPixels;
  Colour colour;  ///< Absent until the message sets one.
  Colour background = Colour::as(0xFFFFFF);

  bool hides_text() const;

  /// The style of a child element with this start tag.
  Style of_child(const Tag& tag, const Stylesheet& sheet) const;

  bool is_repainted_by(const Declarations& rules) const;

  /// Stops relying on whatever `rules` set, which a browser may apply here as well.
  void allow_for(const Declarations& rules);

  bool operator==(const Style&) const = default;
};

/// What the sheet declares for the element with this start tag.
Declarations rules_for(const Tag& tag, const Stylesheet& sheet);

/// The same for the <tbody> and <tr> that browsers put into a table that lacks them.
Declarations rules_for_implied_rows(const Stylesheet& sheet);

}  // namespace thresher
