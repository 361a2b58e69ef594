#include "core/text/words.hpp"

#include <unicode/utf8.h>

#include <cstdint>
#include <utility>

#include "core/text/ascii.hpp"
#include "core/text/characters.hpp"
#include "core/text/lanes.hpp"
#include "core/text/spelling.hpp"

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

bool is_letter_or_digit(const Character& character) {
  return character.role == Character::Role::letter || character.role == Character::Role::digit;
}

// Whether punctuation after `previous` stays in the word, given the text that follows it.
bool joins(const Character& previous, const Character& punctuation, std::string_view rest) {
  if (punctuation.role == Character::Role::joiner) return is_letter_or_digit(peek_visible(rest, 0));
  return punctuation.folded[0] == ',' && previous.role == Character::Role::digit &&
         peek_visible(rest, 0).role == Character::Role::digit;
}

// U+202E, byte by byte: compilers warn of a literal that holds it.
constexpr std::array kOverrideBytes{'\xE2', '\x80', '\xAE'};
constexpr std::string_view kRightToLeftOverride(kOverrideBytes.data(), kOverrideBytes.size());

constexpr std::size_t kIdeographBytes = 3;

// The common ideographs of Chinese and Japanese need no folding.
bool starts_with_two_ideographs(std::string_view text) {
  const auto is_ideograph = [&](std::size_t at) {
    UChar32 c = 0;
    U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), at, text.size(), c);
    return is_common_ideograph(c);
  };
  return text.size() >= 2 * kIdeographBytes && is_ideograph(0) && is_ideograph(kIdeographBytes);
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
  std::optional<Word> word = read_word();
  if (reversed_ && word) word->disguised = std::exchange(reversed_, false);
  return word;
}

inline std::optional<Word> WordSplitter::read_word() {
  while (at_ < text_.size()) {
    const std::uint8_t kind = byte_kind(text_, at_);
    if (kind & kAlnum) return plain_word();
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
        reversed_ |= text_.substr(at_).starts_with(kRightToLeftOverride);
        at_ = after;
    }
  }
  return std::nullopt;
}

// Three ways to read a word, each slower and more general than the last. They agree where they overlap.

// A short run of ASCII letters, with no branch for each letter.
inline Word WordSplitter::plain_word() {
  if (text_.size() - at_ < sizeof(Lanes)) return ascii_word();
  const Lanes written = load_lanes(&text_[at_]);
  const Lanes small = written | ('a' - 'A');
  const std::size_t length = first_set((small < 'a') | (small > 'z'));
  const std::uint8_t next = byte_kind(text_, at_ + length);
  if (next != 0 && (next != kJoiner || byte_kind(text_, at_ + length + 1) != 0)) return ascii_word();
  std::memcpy(folded_.data(), &small, sizeof(small));
  const std::string_view original(&text_[std::exchange(at_, at_ + length)], length);
  const bool no_small_letter = first_set(written >= 'a') >= length;
  return {.text = {folded_.data(), length}, .original = original, .capitals = no_small_letter && length > 1};
}

Word WordSplitter::ascii_word() {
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
  if (const std::string_view rest = text_.substr(at_); starts_with_two_ideographs(rest)) {
    at_ += kIdeographBytes;
    in_pairs_ = true;
    const std::string_view both = rest.substr(0, 2 * kIdeographBytes);
    return Word{.text = both, .original = both, .kind = Word::Kind::pair};
  }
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
