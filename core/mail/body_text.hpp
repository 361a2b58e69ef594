#pragma once

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "core/mail/message.hpp"

namespace thresher {

class HtmlReader;

/// Fills a message's texts, links, markup and body hash from the content of its parts, in order.
class BodyText {
 public:
  explicit BodyText(Message& message);
  ~BodyText();

  /// Decodes a text part, HTML included, and adds it to what is shown.
  void add_part(const Part& part, std::string_view encoded);

  /// Adds a line that is UTF-8 already.
  void add_line(std::string_view line);

  /// The end of what is shown so far.
  std::size_t position() const { return message_.text.size(); }

  /// Moves the text between two positions to `other_text`, at `finish`. Ranges may overlap.
  void move_to_other_text(std::size_t begin, std::size_t end);

  /// Call once, after the last part.
  void finish();

 private:
  Message& message_;
  std::unique_ptr<HtmlReader> html_;
  std::vector<std::pair<std::size_t, std::size_t>> other_ranges_;
};

}  // namespace thresher
