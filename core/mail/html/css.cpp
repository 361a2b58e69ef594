#include "core/mail/html/css.hpp"

#include "core/mail/html/css_scanner.hpp"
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
  visit(ours.unreadable, theirs.unreadable);
  visit(ours.font_size, theirs.font_size);
  visit(ours.colour, theirs.colour);
  visit(ours.background, theirs.background);
}

// Properties that can show text, in descendants too, whatever its size and colour.
bool is_text_effect(std::uint64_t property) {
  switch (property) {
    case "zoom"_key:
    case "scale"_key:
    case "font-size-adjust"_key:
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

// An element with "display: contents" has no box, and so neither opacity nor a background.
bool may_remove_box(std::string_view display) {
  const bool disguised =
      std::ranges::any_of(display, [](char c) { return c == '(' || c == '\\' || c == '/'; });
  return disguised || ascii::starts_with(display, "contents") || ascii::starts_with(display, "inherit");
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
      if (may_remove_box(value)) into.unreadable = Declared<bool>::unknown();
      return declare(into.no_display, flag(ascii::equals(value, "none")));
    case "opacity"_key:
      return declare(into.no_opacity, flag(is_zero(value, "")));
    case "visibility"_key:
      return declare(into.invisible, flag(ascii::equals(value, "hidden")));
    case "overflow"_key:
      return declare(into.clips, flag(ascii::equals(value, "hidden")));
    case "height"_key:
    case "max-height"_key:
      return declare(into.no_height, flag(is_zero(value, "px")));
    case "min-height"_key:
    case "padding"_key:
    case "padding-top"_key:
    case "padding-bottom"_key:
      if (!is_zero(value, "px")) declare(into.no_height, flag(false));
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

Declarations parse_declarations(std::string_view css) {
  Declarations declarations;
  CssScanner scanner(css);
  for (std::size_t at = 0; at < css.size();) {
    const std::size_t end = scanner.find(at, ";");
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
  if (scanner.met_unusual_syntax()) declarations.unreadable = Declared<bool>::unknown();
  return declarations;
}

}  // namespace thresher
