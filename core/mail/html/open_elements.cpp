#include "core/mail/html/open_elements.hpp"

#include <utility>

#include "core/mail/html/key_table.hpp"

namespace thresher {
namespace {

bool is_table_frame(Layout layout) {
  return layout == Layout::table || layout == Layout::row_group || layout == Layout::row;
}

bool is_table_part(Layout layout) {
  return layout == Layout::cell || is_table_frame(layout);
}

// Elements that close one another share a name.
std::uint64_t family_of(std::uint64_t tag) {
  switch (tag) {
    case "h2"_key:
    case "h3"_key:
    case "h4"_key:
    case "h5"_key:
    case "h6"_key:
      return "h1"_key;
    case "dd"_key:
      return "dt"_key;
    case "rp"_key:
    case "rb"_key:
    case "rtc"_key:
      return "rt"_key;
    case "optgroup"_key:
      return "option"_key;
    default:
      return tag;
  }
}

bool closes_its_like(std::uint64_t family) {
  switch (family) {
    case "a"_key:
    case "button"_key:
    case "dt"_key:
    case "form"_key:
    case "h1"_key:
    case "li"_key:
    case "nobr"_key:
    case "option"_key:
    case "rt"_key:
    case "select"_key:
      return true;
    default:
      return false;
  }
}

// Browsers end or ignore these by rules that we do not follow, so they must not hide anything.
bool is_unruly(std::uint64_t tag) {
  switch (tag) {
    case "frameset"_key:
    case "colgroup"_key:
    case "caption"_key:
    case "svg"_key:
    case "math"_key:
    case "select"_key:
    case "form"_key:
    case "noscript"_key:
    case "option"_key:
    case "optgroup"_key:
      return true;
    default:
      return false;
  }
}

}  // namespace

Layout layout_of(std::uint64_t tag) {
  switch (tag) {
    case "td"_key:
    case "th"_key:
      return Layout::cell;
    case "tr"_key:
      return Layout::row;
    case "tbody"_key:
    case "thead"_key:
    case "tfoot"_key:
      return Layout::row_group;
    case "table"_key:
      return Layout::table;
    case "br"_key:
    case "hr"_key:
      return Layout::line_break;
    case "area"_key:
    case "base"_key:
    case "basefont"_key:
    case "bgsound"_key:
    case "col"_key:
    case "embed"_key:
    case "frame"_key:
    case "image"_key:
    case "img"_key:
    case "input"_key:
    case "keygen"_key:
    case "link"_key:
    case "meta"_key:
    case "param"_key:
    case "source"_key:
    case "track"_key:
    case "wbr"_key:
      return Layout::empty;
    case "address"_key:
    case "article"_key:
    case "aside"_key:
    case "blockquote"_key:
    case "caption"_key:
    case "center"_key:
    case "dd"_key:
    case "details"_key:
    case "dialog"_key:
    case "dir"_key:
    case "div"_key:
    case "dl"_key:
    case "dt"_key:
    case "fieldset"_key:
    case "figcaption"_key:
    case "figure"_key:
    case "footer"_key:
    case "form"_key:
    case "h1"_key:
    case "h2"_key:
    case "h3"_key:
    case "h4"_key:
    case "h5"_key:
    case "h6"_key:
    case "header"_key:
    case "hgroup"_key:
    case "legend"_key:
    case "li"_key:
    case "listing"_key:
    case "main"_key:
    case "marquee"_key:
    case "menu"_key:
    case "nav"_key:
    case "ol"_key:
    case "option"_key:
    case "p"_key:
    case "plaintext"_key:
    case "pre"_key:
    case "search"_key:
    case "section"_key:
    case "summary"_key:
    case "ul"_key:
    case "xmp"_key:
      return Layout::block;
    default:
      return Layout::in_line;
  }
}

OpenElements::OpenElements() {
  constexpr std::size_t kUsualDepth = 24;
  elements_.reserve(kUsualDepth);
  elements_.emplace_back();
}

OpenElements::Index OpenElements::innermost(std::uint64_t tag) {
  const Name* name = find_slot(names_, tag);
  return name == nullptr ? 0 : name->innermost;
}

void OpenElements::open(const Tag& tag, Layout layout, const Stylesheet& sheet) {
  const std::uint64_t family = family_of(tag.key);
  // Browsers ignore the parts of a table outside one.
  if (is_table_part(layout) && layout != Layout::table && innermost("table"_key) == 0) return;
  if (family == "head"_key) return;
  const bool root = family == "body"_key || family == "html"_key;
  if (root && elements_.size() > innermost("html"_key) + 1U) {
    rearranged_ |= !tag.attributes.empty();  // They go to the true root, which is open already.
    return;
  }
  close_implied_by(family, layout);
  if (layout == Layout::empty || layout == Layout::line_break) return;
  Name* name = find_slot(names_, family);
  if (name == nullptr || elements_.size() == kMaxDepth) {
    overfull_ = true;
    return;
  }
  const Element& parent = elements_.back();
  const Style& inherited = is_table_part(layout) ? parent.style : style();
  Style own = inherited.of_child(tag, sheet);
  if (is_unruly(tag.key) && own.hides_text())
    own = {.removed = inherited.removed, .background = Colour::unknown()};
  const auto index = static_cast<Index>(elements_.size());
  name->key = family;
  elements_.push_back({.style = own,
                       .layout = layout,
                       .name = name,
                       .outer_namesake = std::exchange(name->innermost, index),
                       .flow = is_table_frame(layout) ? parent.flow : index,
                       .scope = is_table_part(layout) ? index : parent.scope});
}

void OpenElements::close_implied_by(std::uint64_t tag, Layout layout) {
  if (tag == "a"_key && innermost(tag) != 0 && innermost(tag) < elements_.back().scope) rearranged_ = true;
  if (closes_its_like(tag)) close_in_scope(tag);
  if (layout == Layout::block || layout == Layout::table || tag == "hr"_key) close_in_scope("p"_key);
  if (!is_table_part(layout)) return;
  if (layout == Layout::table) {
    if (is_table_frame(elements_[elements_.back().scope].layout)) close("table"_key);
    return;
  }
  // A cell ends what is open in its row, a row what is open in its group, and so on.
  close_cell_content();
  while (elements_.back().layout <= layout) close_from(elements_[elements_.size() - 2].scope + 1);
}

void OpenElements::close(std::uint64_t tag) {
  if (tag == "body"_key || tag == "html"_key) return;  // What follows them is shown as part of the body.
  const Layout layout = layout_of(tag);
  if (!is_table_part(layout)) return close_in_scope(family_of(tag), true);
  const Index table = innermost("table"_key);
  if (table == 0) return;
  const Index index = innermost(tag);
  if (index >= table) {
    close_cell_content();
    close_from(index);
  } else if (tag == "tr"_key || tag == "tbody"_key) {
    close_implied_by(tag, layout);  // Browsers supply these where they are missing.
  }
}

// What is left open in a cell ends with it. What is left open between cells is opened again after the table.
void OpenElements::close_cell_content() {
  const Index scope = elements_.back().scope;
  if (elements_[scope].layout == Layout::cell) return close_from(scope + 1);
  close_early(scope + 1);
}

void OpenElements::clear() {
  close_from(1);
  elements_.front() = {};
  doubted_text_ = doubted_backgrounds_ = 0;
  rearranged_ = false;
  if (std::exchange(any_closed_early_, false)) names_ = {};
}

void OpenElements::close_in_scope(std::uint64_t tag, bool by_end_tag) {
  const Name* name = find_slot(names_, tag);
  if (name == nullptr) return;
  const Index index = name->innermost;
  const bool certain = index + 1U == elements_.size() && (by_end_tag || tag == "p"_key || tag == "li"_key);
  // In a browser, this tag may end the element that hides the text.
  if (!certain && name->closed_early && style().hides_text()) rearranged_ = true;
  if (index <= elements_.back().scope) return;
  if (!certain) return close_early(index);
  close_from(index);
}

// A browser may keep these elements open, or open them again, and with them what made text visible.
void OpenElements::close_early(std::size_t index) {
  for (std::size_t i = index; i < elements_.size(); ++i) {
    elements_[i].name->closed_early = any_closed_early_ = true;
    const Style& inner = elements_[i].style;
    const Style& outer = elements_[elements_[i - 1].flow].style;
    rearranged_ |= (inner.effects && !outer.effects) || (outer.clipped && !inner.clipped);
    if (inner.background != outer.background) doubted_backgrounds_ = index;
    if (inner.colour != outer.colour || inner.font_pixels > outer.font_pixels ||
        (outer.invisible && !inner.invisible)) {
      doubted_text_ = index;
    }
  }
  close_from(index);
}

void OpenElements::close_from(std::size_t index) {
  for (; elements_.size() > index; elements_.pop_back()) {
    elements_.back().name->innermost = elements_.back().outer_namesake;
  }
  doubted_text_ = std::min(doubted_text_, elements_.size());
  doubted_backgrounds_ = std::min(doubted_backgrounds_, elements_.size());
  apply_doubts(elements_.size() - 1);
  apply_doubts(elements_.back().flow);
}

// Doubts reach an element when it is innermost again, which keeps closing cheap at any depth.
void OpenElements::apply_doubts(std::size_t index) {
  Style& doubted = elements_[index].style;
  if (index < doubted_backgrounds_) doubted.background = Colour::unknown();
  if (index >= doubted_text_) return;
  if (doubted.colour.is_known()) doubted.colour = Colour::unknown();
  if (doubted.font_pixels < Style::kSmallestLegiblePixels) doubted.font_pixels = Style::kUsualFontPixels;
  doubted.invisible = false;
}

}  // namespace thresher
