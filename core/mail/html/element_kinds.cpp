#include "core/mail/html/element_kinds.hpp"

#include "core/mail/html/tag.hpp"

namespace thresher {

std::uint64_t tag_group_of(std::uint64_t tag) {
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

bool closes_same_group(std::uint64_t group) {
  switch (group) {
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

bool has_special_parsing(std::uint64_t tag) {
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

bool is_formatting(std::uint64_t tag) {
  switch (tag) {
    case "a"_key:
    case "b"_key:
    case "big"_key:
    case "code"_key:
    case "em"_key:
    case "font"_key:
    case "i"_key:
    case "nobr"_key:
    case "s"_key:
    case "small"_key:
    case "strike"_key:
    case "strong"_key:
    case "tt"_key:
    case "u"_key:
      return true;
    default:
      return false;
  }
}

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

}  // namespace thresher
