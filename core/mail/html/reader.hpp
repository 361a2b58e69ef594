#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/mail/html/markup.hpp"
#include "core/mail/html/open_elements.hpp"
#include "core/mail/message.hpp"

namespace thresher {

/// Adds the text, hidden text, links and markup of HTML parts to a message, in time linear in their size.
/// Text counts as hidden only where that is certain; what is left unclosed hides nothing.
class HtmlReader {
 public:
  explicit HtmlReader(Message& message) : message_(message), markup_(message) {}

  /// `html` is valid UTF-8 without NULs, and its lines end in LF.
  void read(std::string_view html);

 private:
  void read_nodes(std::string_view html);
  std::size_t read_comment(std::string_view html, std::size_t at);
  void read_conditional(std::string_view html);
  std::size_t read_element(std::string_view html, std::size_t at);
  std::size_t read_raw_text(std::string_view html, std::size_t at);
  void add_style_sheet(std::string_view css);
  void add_text(std::string_view text);
  void add_labels();
  void add_links();
  void end_anchor();
  void end_line(bool even_if_empty);
  std::string& shown_text() {
    return conditional_ || open_.style().far_off ? conditional_text_ : message_.text;
  }
  bool can_hide() const { return open_.reliable() && !sheet_.over_limit(); }

  struct Anchor {
    std::size_t link = 0;
    const std::string* text = nullptr;
    std::size_t text_begin = 0;
  };

  Message& message_;
  MarkupRecorder markup_;
  OpenElements open_;
  Stylesheet sheet_;
  Tag tag_;
  std::string buffer_;
  std::string conditional_text_;  ///< Only some clients show this, so it goes after the rest of the part.
  std::optional<Anchor> anchor_;
  std::size_t hidden_begin_ = 0;  ///< Where this part's hidden text begins.
  bool restyled_ = false;         ///< Markup that came after hidden text may show it.
  bool conditional_ = false;      ///< In a conditional comment, or a frame's fallback content.
  bool preformatted_ = false;
  // Each turns false when a search fails. Repeating the search would take quadratic time.
  bool comment_end_may_exist_ = true;
  bool end_tag_may_exist_ = true;
};

}  // namespace thresher
