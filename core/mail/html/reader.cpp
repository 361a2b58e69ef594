#include "core/mail/html/reader.hpp"

#include <utility>

#include "core/mail/html/entities.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/links.hpp"
#include "core/mail/transfer_encoding.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

void end_word(std::string& out) {
  if (!out.empty() && !ascii::is_blank(out.back())) out += ' ';
}

void append_with_spaces(std::string_view text, std::string& out) {
  end_word(out);
  ascii::append_flowed(text, out);
  end_word(out);
}

bool shows_its_value(const Tag& input) {
  const Attribute* type = input.find("type"_key);
  if (type == nullptr) return true;
  switch (name_key(type->value)) {
    case "hidden"_key:
    case "password"_key:
    case "checkbox"_key:
    case "radio"_key:
    case "image"_key:
      return false;
    default:
      return true;
  }
}

// The position of the ">" that ends the comment whose "<!--" is at `at`. "<!-->" is a whole comment.
std::size_t comment_end(std::string_view html, std::size_t at) {
  for (std::size_t end = html.find('>', at); end != kNotFound; end = html.find('>', end + 1)) {
    const std::string_view comment = html.substr(at, end - at);
    if (comment.ends_with("--") || comment.substr(4).ends_with("--!")) return end;
  }
  return kNotFound;
}

std::size_t end_tag_of(const Tag& tag, std::string_view html, std::size_t at) {
  const std::string name = ascii::lower(tag.name);
  for (at = html.find("</", at); at != kNotFound; at = html.find("</", at + 2)) {
    const std::string_view rest = html.substr(at + 2);
    if (!ascii::starts_with(rest, name) || rest.size() == name.size()) continue;
    const char next = rest[name.size()];
    if (next == '>' || next == '/' || ascii::is_blank(next)) break;
  }
  return at;
}

std::string_view from_first_tag(std::string_view text) {
  for (std::size_t at = text.find('<'); at != kNotFound && at + 1 < text.size();
       at = text.find('<', at + 1)) {
    if (ascii::is_letter(text[at + 1]) || text[at + 1] == '/') return text.substr(at);
  }
  return {};
}

bool holds_raw_text(std::uint64_t tag) {
  switch (tag) {
    case "style"_key:
    case "script"_key:
    case "title"_key:
    case "textarea"_key:
    case "xmp"_key:
    case "iframe"_key:
    case "noembed"_key:
    case "noframes"_key:
    case "plaintext"_key:
      return true;
    default:
      return false;
  }
}

}  // namespace

void HtmlReader::read(std::string_view html) {
  hidden_begin_ = message_.hidden_text.size();
  restyled_ = preformatted_ = false;
  comment_end_may_exist_ = end_tag_may_exist_ = true;
  read_nodes(html);
  end_anchor();
  if (open_.over_limit() || sheet_.over_limit()) message_.note(Defect::too_much_markup);
  restyled_ |= open_.uncovered_text();
  open_.clear();
  sheet_ = {};
  std::string().swap(buffer_);  // Frees up to a message's worth of memory before the text is copied.
  end_line(false);
  message_.text += std::exchange(conditional_text_, {});
  end_line(false);
  if (restyled_) {
    message_.text.append(message_.hidden_text, hidden_begin_);
    message_.hidden_text.resize(hidden_begin_);
    end_line(false);
  }
  end_word(message_.hidden_text);
}

void HtmlReader::read_nodes(std::string_view html) {
  std::size_t text = 0;
  for (std::size_t at = html.find('<'); at < html.size() - 1; at = html.find('<', at)) {
    const char next = html[at + 1];
    if (!ascii::is_letter(next) && next != '/' && next != '!' && next != '?') {
      ++at;
      continue;
    }
    add_text(html.substr(text, at - text));
    const bool is_tag =
        ascii::is_letter(next) || (next == '/' && at + 2 < html.size() && ascii::is_letter(html[at + 2]));
    text = at = is_tag ? read_element(html, at) : read_comment(html, at);
  }
  add_text(html.substr(text));
}

std::size_t HtmlReader::read_comment(std::string_view html, std::size_t at) {
  constexpr std::string_view kDataStart = "<![CDATA[";
  constexpr std::string_view kDataEnd = "]]>";
  if (html.substr(at).starts_with(kDataStart) && open_.may_be_foreign()) {
    const std::size_t end = std::min(html.find(kDataEnd, at), html.size());
    append_with_spaces(html.substr(0, end).substr(at + kDataStart.size()), shown_text());
    return std::min(end + kDataEnd.size(), html.size());
  }
  const std::size_t first_close = std::min(ascii::find_or_end(html, '>', at) + 1, html.size());
  if (!html.substr(at).starts_with("<!--") || !comment_end_may_exist_) return first_close;
  const std::size_t end = comment_end(html, at);
  if (end == kNotFound) {
    comment_end_may_exist_ = false;
    return first_close;
  }
  if (!conditional_ && ascii::starts_with(html.substr(at), "<!--[if") && first_close < end) {
    read_conditional(html.substr(first_close, end + 1 - first_close));
  }
  return end + 1;
}

// Only some clients show this markup, so its text counts but its tags cannot hide what follows.
void HtmlReader::read_conditional(std::string_view html) {
  const bool comment_end_might_exist = comment_end_may_exist_;
  const bool end_tag_might_exist = end_tag_may_exist_;
  conditional_ = true;
  read_nodes(html);
  conditional_ = false;
  comment_end_may_exist_ = comment_end_might_exist;
  end_tag_may_exist_ = end_tag_might_exist;
}

std::size_t HtmlReader::read_element(std::string_view html, std::size_t at) {
  at = read_tag(html, at, tag_);
  if (tag_.over_limit) message_.note(Defect::too_much_markup);
  if (tag_.key == "a"_key) end_anchor();
  if (tag_.key == "pre"_key) preformatted_ = !tag_.closing;
  const Layout layout = layout_of(tag_.key);
  const bool removed_before = open_.style().removed;
  if (tag_.closing) {
    if (!conditional_) open_.close(tag_.key);
  } else {
    markup_.record(tag_);
    add_links();
    add_labels();
    const bool restyles = tag_.key == "style"_key ||
                          ((tag_.key == "body"_key || tag_.key == "html"_key) && !tag_.attributes.empty());
    restyled_ |= restyles && message_.hidden_text.size() > hidden_begin_;
    const bool office_settings = conditional_ && tag_.key == "xml"_key;
    if (holds_raw_text(tag_.key) || office_settings) return read_raw_text(html, at);
    if (!conditional_) open_.open(tag_, layout, sheet_);
  }
  if (layout == Layout::in_line || layout == Layout::empty) return at;
  // A block that is not displayed does not separate the words around it.
  const bool removed = tag_.closing ? removed_before : open_.style().removed;
  end_word(message_.hidden_text);
  if (removed && can_hide()) return at;
  if (layout == Layout::cell) {
    end_word(shown_text());
  } else {
    end_line(layout == Layout::line_break);
  }
  return at;
}

std::size_t HtmlReader::read_raw_text(std::string_view html, std::size_t at) {
  const std::uint64_t key = tag_.key;
  const bool shown = key == "textarea"_key || key == "xmp"_key || key == "plaintext"_key;
  const bool frame = key == "iframe"_key || key == "noembed"_key || key == "noframes"_key;
  if ((!end_tag_may_exist_ && !shown) || (frame && conditional_)) return at;
  std::size_t end = key == "plaintext"_key ? kNotFound : end_tag_of(tag_, html, at);
  if (end == kNotFound && !shown) {
    end_tag_may_exist_ = false;
    return at;
  }
  end = std::min(end, html.size());
  const std::string_view content = html.substr(at, end - at);
  // In SVG and MathML no element holds raw text, so the tags inside it are real.
  std::string_view markup = frame ? content : std::string_view();
  if (!shown && !frame && open_.may_be_foreign())
    markup = tag_.source.ends_with("/>") ? content : from_first_tag(content);
  if (conditional_ && !markup.empty()) {
    end_tag_may_exist_ = false;
    return at;
  }
  if (key == "style"_key) {
    add_style_sheet(content);
  } else if (key == "title"_key) {
    append_with_spaces(decode_entities(content, false, buffer_), message_.other_text);
  } else if (shown) {
    append_with_spaces(decode_entities(content, false, buffer_), shown_text());
  }
  if (!markup.empty()) read_conditional(markup);
  return end;
}

void HtmlReader::add_style_sheet(std::string_view css) {
  const Attribute* type = tag_.find("type"_key);
  const bool plain = tag_.attributes.empty() || (tag_.attributes.size() == 1 && type != nullptr &&
                                                 ascii::equals(type->value, "text/css"));
  sheet_.add(css, conditional_ || !plain || open_.style().uncertain);
  open_.restyle(sheet_);
}

void HtmlReader::add_text(std::string_view text) {
  if (text.empty()) return;
  const Style& style = open_.style();
  const bool hidden = style.hides_text() && can_hide();
  std::string& out = hidden ? message_.hidden_text : shown_text();
  if (&out != &conditional_text_) end_word(conditional_text_);
  if (!preformatted_ && ascii::skip(text, 0, ascii::is_blank) == text.size()) {
    end_word(out);
  } else {
    markup_.record(style);
    std::string unquoted;
    if (text.find(">From ") != kNotFound) {
      unquoted = text;
      remove_from_quoting(unquoted);
      text = unquoted;
    }
    text = decode_entities(text, false, buffer_);
    if (preformatted_) {
      out += text;
    } else {
      ascii::append_flowed(text, out);
    }
  }
  // Text in the background's colour still takes room, and can stand in for a space.
  if (hidden && !style.removed && style.font_pixels >= Style::kSmallestLegiblePixels) end_word(shown_text());
}

// The text that an element shows from an attribute.
void HtmlReader::add_labels() {
  const auto add = [&](std::uint64_t attribute, std::string& out) {
    const Attribute* label = tag_.find(attribute);
    if (label != nullptr) append_with_spaces(decode_entities(label->value, true, buffer_), out);
  };
  if (tag_.key == "img"_key) add("alt"_key, message_.other_text);
  if (tag_.key == "input"_key && shows_its_value(tag_)) add("value"_key, conditional_text_);
}

void HtmlReader::add_links() {
  const auto add = [&](Link::Kind kind, std::uint64_t attribute) {
    const Attribute* url = tag_.find(attribute);
    return url != nullptr && add_link(message_, kind, decode_entities(url->value, true, buffer_));
  };
  if (tag_.key == "a"_key || tag_.key == "area"_key) {
    const bool added = add(Link::Kind::anchor, "href"_key);
    if (added && tag_.key == "a"_key)
      anchor_ = Anchor{message_.links.size() - 1, &shown_text(), shown_text().size()};
  } else if (tag_.key == "form"_key) {
    add(Link::Kind::form, "action"_key);
  } else if (tag_.key == "img"_key) {
    add(Link::Kind::image, "src"_key);
  }
}

void HtmlReader::end_anchor() {
  if (!anchor_) return;
  const std::string_view text = std::string_view(*anchor_->text).substr(anchor_->text_begin);
  message_.links[anchor_->link].text = first_bytes(ascii::trim(text), kMaxLabelLength);
  anchor_.reset();
}

void HtmlReader::end_line(bool even_if_empty) {
  std::string& text = shown_text();
  if (text.ends_with(' ')) {
    text.back() = '\n';
  } else if (!text.empty() && (!text.ends_with('\n') || (even_if_empty && !text.ends_with("\n\n")))) {
    text += '\n';
  }
}

}  // namespace thresher
