// Quick ways for WordSplitter to read the commonest words. Each gives the same word as its general code and
// moves `at` on, or gives nothing and leaves the word to that code.
#pragma once

#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "core/text/ascii.hpp"
#include "core/text/characters.hpp"
#include "core/text/words.hpp"

namespace thresher {

/// The kinds of byte are bits, so that OR can gather all the kinds in a word.
enum ByteKind : std::uint8_t { kSmall = 1, kCapital = 2, kDigit = 4, kJoiner = 8, kNeedsGeneralCode = 16 };

inline constexpr auto kByteKinds = [] {
  std::array<std::uint8_t, 256> kinds{};
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const auto c = static_cast<char>(i);
    if (ascii::is_lower(c)) kinds[i] = kSmall;
    if (ascii::is_upper(c)) kinds[i] = kCapital;
    if (ascii::is_digit(c)) kinds[i] = kDigit;
    if (ascii::is_8bit(c) || c == '$' || c == '%') kinds[i] = kNeedsGeneralCode;
  }
  for (const unsigned char c : std::string_view("'-._,")) kinds[c] = kJoiner;
  return kinds;
}();

/// `at` is on an ASCII letter or digit. Without this, parsing English mail and extracting its features takes
/// 25% longer.
inline std::optional<Word> read_ascii_word(std::string_view text, std::size_t& at,
                                           std::span<char, kMaxWordBytes> folded) {
  constexpr std::uint8_t kAlnum = kSmall | kCapital | kDigit;
  const std::string_view rest = text.substr(at);
  const auto kind_at = [&](std::size_t index) -> std::uint8_t {
    return index < rest.size() ? kByteKinds[static_cast<unsigned char>(rest[index])] : 0;
  };
  std::size_t length = 0;
  std::uint8_t seen = 0;
  for (; length < kMaxWordBytes; ++length) {
    const std::uint8_t kind = kind_at(length);
    if ((kind & kAlnum) == 0) {
      if (kind == 0) break;
      const std::uint8_t next = kind_at(length + 1);
      if (kind == kNeedsGeneralCode || next == kNeedsGeneralCode) return std::nullopt;
      const bool joins = rest[length] == ',' ? (kind_at(length - 1) & next) == kDigit : (next & kAlnum) != 0;
      if (!joins) break;
    }
    seen |= kind;
    folded[length] = ascii::lower(rest[length]);
  }
  if (length == kMaxWordBytes) return std::nullopt;
  at += length;
  const std::string_view original = rest.substr(0, length);
  return Word{.text = {folded.data(), length},
              .original = original,
              .kind = seen & (kSmall | kCapital) ? Word::Kind::letters : Word::Kind::number,
              .capitals = (seen & kSmall) == 0 && std::ranges::count_if(original, ascii::is_upper) > 1};
}

/// Two common ideographs need no folding. Without this, Chinese mail takes 35% longer.
inline std::optional<Word> read_ideograph_pair(std::string_view text, std::size_t& at) {
  constexpr std::size_t kIdeographBytes = 3;
  const std::string_view both = text.substr(at, 2 * kIdeographBytes);
  const auto is_ideograph = [&](std::size_t index) {
    UChar32 c = 0;
    U8_NEXT(reinterpret_cast<const std::uint8_t*>(both.data()), index, both.size(), c);
    return is_common_ideograph(c);
  };
  if (both.size() < 2 * kIdeographBytes || !is_ideograph(0) || !is_ideograph(kIdeographBytes))
    return std::nullopt;
  at += kIdeographBytes;  // The second one also starts the next pair.
  return Word{.text = both, .original = both, .kind = Word::Kind::pair};
}

}  // namespace thresher
