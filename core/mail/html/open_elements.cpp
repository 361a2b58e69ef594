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
    case "head"_key:
    case "frameset"_key:
    case "colgroup"_key:
    case "caption"_key:
    case "svg"_key:
    case "math"_key:
    case "select"_key:
    case "form"_key:
    case "noscript"_key:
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
  const bool repeated_root = (tag.key == "body"_key || tag.key == "html"_key) && name->innermost != 0;
  if ((is_unruly(tag.key) || repeated_root) && own.hides_text())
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
  if (tag == "body"_key) close_in_scope("head"_key);
  if (closes_its_like(tag)) close_in_scope(tag);
  if (layout == Layout::block || layout == Layout::table || tag == "hr"_key) close_in_scope("p"_key);
  if (!is_table_part(layout)) return;
  if (layout == Layout::table) {
    if (is_table_frame(elements_[elements_.back().scope].layout)) close("table"_key);
    return;
  }
  // A cell ends what is open in its row, a row what is open in its group, and so on.
  close_from(elements_.back().scope + 1);
  while (elements_.back().layout <= layout) close_from(elements_[elements_.size() - 2].scope + 1);
}

void OpenElements::close(std::uint64_t tag) {
  if (tag == "body"_key || tag == "html"_key) return;  // What follows them is shown as part of the body.
  if (!is_table_part(layout_of(tag))) return close_in_scope(family_of(tag));
  const Index index = innermost(tag);
  if (index != 0 && index >= innermost("table"_key)) close_from(index);
}

void OpenElements::clear() {
  close_from(1);
  elements_.front() = {};
}

void OpenElements::close_in_scope(std::uint64_t tag) {
  const Index index = innermost(tag);
  if (index <= elements_.back().scope) return;
  const Style inner = elements_.back().style;
  const Style closed = elements_[index].style;
  close_from(index);
  // A browser may keep elements open that were not closed in order, and with them their colours and size.
  Style& outer = elements_[elements_.back().flow].style;
  if (inner.background != closed.background) outer.background = Colour::unknown();
  if (inner.colour != closed.colour && outer.colour.is_known()) outer.colour = Colour::unknown();
  if (inner.font_pixels > closed.font_pixels && outer.hides_text())
    outer.font_pixels = Style::kUsualFontPixels;
}

void OpenElements::close_from(std::size_t index) {
  for (; elements_.size() > index; elements_.pop_back()) {
    elements_.back().name->innermost = elements_.back().outer_namesake;
  }
}

}  // namespace thresher
