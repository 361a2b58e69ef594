#include "core/text/words.hpp"

#include <unicode/utf8.h>

#include <cstdint>
#include <span>
#include <utility>

#include "core/text/ascii.hpp"
#include "core/text/characters.hpp"

namespace thresher {
namespace {

// The kinds of byte, as bits, so that one OR a byte sums up an ASCII word.
enum ByteKind : std::uint8_t {
  kSmall = 1,
  kCapital = 2,
  kDigit = 4,
  kJoiner = 8,
  kDollar = 16,
  k8Bit = 32,
  kPercent = 64
};
constexpr std::uint8_t kAlnum = kSmall | kCapital | kDigit;

constexpr auto kByteKinds = [] {
  std::array<std::uint8_t, 256> kinds{};
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const auto c = static_cast<char>(i);
    if (ascii::is_lower(c)) kinds[i] = kSmall;
    if (ascii::is_upper(c)) kinds[i] = kCapital;
    if (ascii::is_digit(c)) kinds[i] = kDigit;
    if (ascii::is_8bit(c)) kinds[i] = k8Bit;
  }
  for (const unsigned char c : std::string_view("'-._,")) kinds[c] = kJoiner;
  kinds['$'] = kDollar;
  kinds['%'] = kPercent;
  return kinds;
}();

std::uint8_t byte_kind(std::string_view text, std::size_t at) {
  return at < text.size() ? kByteKinds[static_cast<unsigned char>(text[at])] : 0;
}

// The next character that takes room.
const Character& read_visible(std::string_view text, std::size_t& at) {
  static constexpr Character kEnd;
  while (at < text.size()) {
    const Character& character = read_character(text, at);
    if (character.role != Character::Role::invisible) return character;
  }
  return kEnd;
}

const Character& peek_visible(std::string_view text, std::size_t at) {
  return read_visible(text, at);
}

// The letters of one word, before they are encoded.
class Spelling {
 public:
  void add(const Character& character) {
    if (character.role == Character::Role::mark) return add_mark(character.folded[0]);
    for (const char32_t c : character.folded) {
      if (c == 0) break;
      push({c, character.script, character.looks_like});
    }
  }

  bool full() const { return size_ == letters_.size(); }

  /// Rewrites a word that mixes alphabets in one of them, if all the other letters can pass for its own.
  bool unmix() {
    if ((scripts_ & (scripts_ - 1)) == 0) return false;
    const std::size_t latin = std::ranges::count(letters(), Character::Script::latin, &Letter::script);
    if (latin * 2 < size_) {
      // "раураl" is Latin in disguise and "сoр" is Russian: only in the second can every letter be Cyrillic.
      return to_alphabet(kCyrillic) || to_alphabet(kGreek) || to_latin();
    }
    return to_latin() || to_alphabet(kCyrillic) || to_alphabet(kGreek);
  }

  /// Sets the word's `text` and `cut`.
  void encode(std::span<char> buffer, Word& word) {
    std::size_t length = 0;
    word.cut = cut_;
    for (const Letter& letter : letters()) {
      if (length + U8_LENGTH(letter.code) > buffer.size()) {
        word.cut = true;
        break;
      }
      U8_APPEND_UNSAFE(buffer, length, letter.code);
    }
    word.text = {buffer.data(), length};
  }

 private:
  struct Letter {
    char32_t code;
    Character::Script script;
    char looks_like;
  };
  struct Alphabet {
    Character::Script script;
    std::u32string_view latin;
    std::u32string_view own;
  };
  static constexpr Alphabet kCyrillic{Character::Script::cyrillic, U"abcehikmoptuxy", U"авсенікмортиху"};
  static constexpr Alphabet kGreek{Character::Script::greek, U"abehikmnoptuvxyz", U"αβεηικμνορτυνχυζ"};

  std::span<Letter> letters() { return {letters_.data(), size_}; }

  void push(Letter letter) {
    if (full()) {
      cut_ = true;
      return;
    }
    letters_[size_++] = letter;
    if (letter.script != Character::Script::none) scripts_ |= 1U << static_cast<unsigned>(letter.script);
  }

  // An accent that forms no letter is decoration: a stress mark, a strike-through or a pile of noise.
  void add_mark(char32_t mark) {
    if (size_ == 0 || full()) return;
    Letter& base = letters_[size_ - 1];
    if (const char32_t both = compose(base.code, mark)) {
      base.code = both;
    } else if (base.script == Character::Script::none && base.code >= 0x80) {
      push({mark, Character::Script::none, 0});
    }
  }

  bool to_latin() {
    const auto foreign = [](const Letter& letter) { return letter.script > Character::Script::latin; };
    for (const Letter& letter : letters()) {
      if (foreign(letter) && letter.looks_like == 0) return false;
    }
    for (Letter& letter : letters()) {
      if (foreign(letter)) letter.code = static_cast<unsigned char>(letter.looks_like);
    }
    return true;
  }

  bool to_alphabet(const Alphabet& alphabet) {
    if ((scripts_ & (1U << static_cast<unsigned>(alphabet.script))) == 0) return false;
    const auto foreign = [&](const Letter& letter) {
      return letter.script != Character::Script::none && letter.script != alphabet.script;
    };
    const auto index = [&](const Letter& letter) {
      return alphabet.latin.find(letter.looks_like != 0 ? letter.looks_like : letter.code);
    };
    for (const Letter& letter : letters()) {
      if (foreign(letter) && index(letter) == std::u32string_view::npos) return false;
    }
    for (Letter& letter : letters()) {
      if (foreign(letter)) letter.code = alphabet.own[index(letter)];
    }
    return true;
  }

  std::array<Letter, kMaxWordBytes> letters_;
  std::size_t size_ = 0;
  unsigned scripts_ = 0;
  bool cut_ = false;
};

bool is_letter_or_digit(const Character& character) {
  return character.role == Character::Role::letter || character.role == Character::Role::digit;
}

// Whether punctuation after `previous` stays in the word, given the text that follows it.
bool joins(const Character& previous, const Character& punctuation, std::string_view rest) {
  if (punctuation.role == Character::Role::joiner) return is_letter_or_digit(peek_visible(rest, 0));
  return punctuation.folded[0] == ',' && previous.role == Character::Role::digit &&
         peek_visible(rest, 0).role == Character::Role::digit;
}

// Adds the character at `at` and its marks, and returns where they end.
std::size_t add_cluster(Spelling& spelling, std::string_view text, std::size_t at) {
  spelling.add(read_visible(text, at));
  for (std::size_t after = at;; at = after) {
    const Character& character = read_visible(text, after);
    if (character.role != Character::Role::mark) return at;
    spelling.add(character);
  }
}

}  // namespace

std::optional<Word> WordSplitter::next() {
  while (at_ < text_.size()) {
    const std::uint8_t kind = byte_kind(text_, at_);
    if (kind & kAlnum) return ascii_word();
    if ((kind & (k8Bit | kDollar)) == 0) {
      ++at_;
      continue;
    }
    std::size_t after = at_;
    switch (read_character(text_, after).role) {
      case Character::Role::letter:
      case Character::Role::digit:
        return any_word();
      case Character::Role::currency:
        return peek_visible(text_, after).role == Character::Role::digit ? any_word() : symbol();
      case Character::Role::symbol:
        return symbol();
      case Character::Role::unspaced:
        if (auto word = pair()) return word;
        break;
      default:
        at_ = after;
    }
  }
  return std::nullopt;
}

// The usual word, in one pass. Anything out of the ordinary starts again in `any_word`.
std::optional<Word> WordSplitter::ascii_word() {
  const std::string_view rest = text_.substr(at_, kMaxWordBytes);
  std::size_t length = 0;
  std::uint8_t seen = 0;
  std::uint8_t kind = 0;
  for (; length < rest.size(); ++length) {
    kind = byte_kind(rest, length);
    if ((kind & kAlnum) == 0) {
      if (kind != kJoiner) break;
      const std::uint8_t following = byte_kind(text_, at_ + length + 1);
      if (following == k8Bit) return any_word();
      const bool comma = rest[length] == ',';
      if (comma ? (following & byte_kind(rest, length - 1)) != kDigit : (following & kAlnum) == 0) break;
    }
    seen |= kind;
    folded_[length] = static_cast<char>(rest[length] | (kind & kCapital) << 4);
  }
  if (length == kMaxWordBytes || (kind & (k8Bit | kDollar | kPercent))) return any_word();
  at_ += length;
  const std::string_view original = rest.substr(0, length);
  return Word{.text = {folded_.data(), length},
              .original = original,
              .kind = seen & (kSmall | kCapital) ? Word::Kind::letters : Word::Kind::number,
              .capitals = (seen & kSmall) == 0 && std::ranges::count_if(original, ascii::is_upper) > 1};
}

Word WordSplitter::any_word() {
  const std::size_t start = at_;
  Spelling spelling;
  Word word{.kind = Word::Kind::number};
  std::size_t capitals = 0;
  std::size_t cased = 0;
  bool zero_width = false;
  const Character* previous = nullptr;
  for (std::size_t after = at_; after < text_.size(); at_ = after) {
    const Character* character = &read_character(text_, after);
    const bool gap = character->role == Character::Role::invisible;
    if (gap) character = &read_visible(text_, after);
    const bool in_number = word.kind == Word::Kind::number;
    if (character->role == Character::Role::letter) {
      if (in_number) word.kind = Word::Kind::letters;
      capitals += character->capital ? 1 : 0;
      cased += character->script != Character::Script::none ? 1 : 0;
      word.disguised |= character->styled;
    } else if (in_number && character->role == Character::Role::currency) {
      word.kind = Word::Kind::money;
    } else if (in_number && character->folded[0] == '%') {
      spelling.add(*character);
      at_ = after;
      break;
    } else if (character->role != Character::Role::digit && character->role != Character::Role::mark) {
      // Joining stops at the limit, so that punctuation cannot turn a whole text into one cut word.
      if (spelling.full() || !joins(*previous, *character, text_.substr(after))) break;
    }
    // A soft hyphen is ordinary typesetting.
    zero_width |= gap && !text_.substr(at_).starts_with("\u00AD");
    spelling.add(*character);
    previous = character;
  }
  word.original = text_.substr(start, at_ - start);
  word.capitals = capitals > 1 && capitals == cased;
  // Persian and Indic spelling needs zero-width characters; alphabets with case do not.
  word.disguised |= spelling.unmix() || (zero_width && cased > 0);
  spelling.encode(folded_, word);
  return word;
}

std::optional<Word> WordSplitter::pair() {
  const std::size_t start = at_;
  Spelling spelling;
  at_ = add_cluster(spelling, text_, at_);
  std::size_t end = at_;
  const bool has_second = peek_visible(text_, at_).role == Character::Role::unspaced;
  if (std::exchange(in_pairs_, has_second) && !has_second) return std::nullopt;
  if (has_second) end = add_cluster(spelling, text_, at_);
  Word word{.original = text_.substr(start, end - start), .kind = Word::Kind::pair};
  spelling.encode(folded_, word);
  return word;
}

Word WordSplitter::symbol() {
  const std::size_t start = at_;
  const Character& first = read_character(text_, at_);
  for (std::size_t after = at_; &read_visible(text_, after) == &first;) at_ = after;
  Spelling spelling;
  spelling.add(first);
  Word word{.original = text_.substr(start, at_ - start), .kind = Word::Kind::symbol};
  spelling.encode(folded_, word);
  return word;
}

}  // namespace thresher
