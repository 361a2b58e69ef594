#include "storage/postgres/narrow_text.hpp"

namespace thresher {
namespace {

constexpr char kNarrowEscape = '\x1a';
// Capitals, which the folded text of a search never matches.
constexpr char kFirstNarrowDigit = 'A';

}  // namespace

std::string NarrowText::escape(std::string_view utf8) const {
  const unsigned first_lacking_lead = holds_latin1_ ? 0xc4 : 0x80;
  std::string stored;
  bool lacking = false;
  for (const char c : utf8) {
    const auto byte = static_cast<unsigned char>(c);
    const bool continues_character = (byte & 0xc0) == 0x80;
    if (!continues_character) lacking = byte >= first_lacking_lead || c == kNarrowEscape;
    if (lacking) {
      stored += {kNarrowEscape, static_cast<char>(kFirstNarrowDigit + byte / 16),
                 static_cast<char>(kFirstNarrowDigit + byte % 16)};
    } else {
      stored += c;
    }
  }
  return stored;
}

std::string NarrowText::unescape(std::string_view stored) {
  std::string utf8;
  for (std::size_t i = 0; i < stored.size(); ++i) {
    if (stored[i] == kNarrowEscape && i + 2 < stored.size()) {
      utf8 += static_cast<char>((stored[i + 1] - kFirstNarrowDigit) * 16 + stored[i + 2] - kFirstNarrowDigit);
      i += 2;
    } else {
      utf8 += stored[i];
    }
  }
  return utf8;
}

}  // namespace thresher
