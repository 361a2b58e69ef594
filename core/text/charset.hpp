#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// Stands for bytes that are not text in their charset.
inline constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";

/// A character set, as mail labels it. Belongs to the thread that made it.
class Charset {
 public:
  /// A label stands for the superset that senders mean by it, such as windows-1252 for iso-8859-1.
  /// An empty or unknown one stands for UTF-8.
  explicit Charset(std::string_view label);

  /// False if there was a label and it names nothing that a mail client shows.
  bool known() const { return known_; }

  /// Whether ASCII bytes stand for themselves, as they do not in UTF-16 or ISO-2022.
  bool keeps_ascii() const;

  /// Valid UTF-8, whatever the bytes.
  std::string to_utf8(std::string bytes) const;

 private:
  struct Converter;
  static const Converter* converter_for(const char* name);

  const Converter* converter_ = nullptr;
  bool known_ = true;
};

void append_utf8(std::string& text, char32_t code_point);

}  // namespace thresher
