#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// Lets a database whose encoding is not UTF-8 hold any text. Each byte of a character that it may lack is
/// stored as a control character and two letters, so comparing and searching still work.
class NarrowText {
 public:
  /// `encoding` is the server's name for it, such as LATIN1.
  explicit NarrowText(std::string_view encoding) : holds_latin1_(encoding == "LATIN1") {}

  std::string escape(std::string_view utf8) const;
  static std::string unescape(std::string_view stored);

 private:
  bool holds_latin1_;
};

}  // namespace thresher
