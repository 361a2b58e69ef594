#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace thresher {

/// What the word splitter needs to know about one code point.
struct Character {
  enum class Role : std::uint8_t {
    separator,
    letter,
    digit,
    mark,       ///< Belongs to the letter before it.
    unspaced,   ///< A letter of a script that puts no spaces between words.
    invisible,  ///< Takes no room, as a zero-width space does.
    joiner,     ///< Stays in a word when letters or digits are on both sides.
    currency,
    symbol,
  };
  enum class Script : std::uint8_t { none, latin, cyrillic, greek, other };

  std::array<char32_t, 3> folded{};  ///< Without case or style. Unused places are 0.
  Role role = Role::separator;
  Script script = Script::none;  ///< Of a letter that has case.
  bool capital = false;
  bool styled = false;  ///< A bold, circled, wide or similar form of an ASCII letter.
  char looks_like = 0;  ///< The small ASCII letter that a letter of another script can pass for.
};

/// Asks ICU, which is slow.
Character describe_character(char32_t code_point);

/// The character at `at`, from a cache. Moves `at` past it. Invalid UTF-8 is a separator. Safe on any thread.
const Character& read_character(std::string_view text, std::size_t& at);

/// Most Chinese characters. Each is a letter that folds to itself and takes no marks.
constexpr bool is_common_ideograph(char32_t c) {
  return c >= U'\u4E00' && c <= U'\u9FFF';
}

/// Folds only the case of valid UTF-8, for searching: "Straße" and "STRASSE" give the same result.
std::string fold_case(std::string_view text);

/// The single code point for a letter with this accent, or 0.
char32_t compose(char32_t base, char32_t mark);

}  // namespace thresher
