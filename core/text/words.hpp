#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace thresher {

/// A longer word is cut to at most this many bytes.
inline constexpr std::size_t kMaxWordBytes = 48;

struct Word {
  enum class Kind {
    letters,  ///< Has a letter: "don't", "e-mail", "example.com", "mp3".
    number,   ///< "2027", "1,000.50", "10.0.0.1", "50%".
    money,    ///< A number with a currency sign before or after it: "$1,000", "20€".
    pair,     ///< Two neighbouring characters of a script without spaces, or a lone one.
    symbol,   ///< One emoji or other pictograph, or a run of the same one.
  };

  std::string_view text;      ///< Folded. Valid until the splitter's next call.
  std::string_view original;  ///< The part of the input that it came from.
  Kind kind = Kind::letters;
  bool capitals = false;   ///< Has two or more capitals and no small letter.
  bool disguised = false;  ///< By styled letters, look-alikes, zero-width characters or a reversed direction.
  bool cut = false;        ///< Was longer than kMaxWordBytes.
};

/// Splits text in any script into words, one at a time and without allocating. Folds case, styled
/// letters, invisible characters, and look-alike letters in words that mix scripts. Accepts any bytes.
///
///     WordSplitter words(text);
///     while (const auto word = words.next()) use(word->text);
class WordSplitter {
 public:
  /// `text` must outlive the splitter.
  explicit WordSplitter(std::string_view text) : text_(text) {}

  std::optional<Word> next();

 private:
  std::optional<Word> read_word();
  std::optional<Word> read_ascii_or_any_word();
  Word read_any_word();
  std::optional<Word> read_pair();
  Word read_symbol();

  std::string_view text_;
  std::size_t at_ = 0;
  bool in_pairs_ = false;  ///< The character at `at_` ended the previous pair.
  bool reversed_ = false;  ///< A right-to-left override came after the previous word.
  std::array<char, kMaxWordBytes> folded_{};
};

}  // namespace thresher
