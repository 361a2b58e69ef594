#include "core/text/words.hpp"

#include <utility>

#include "core/text/ascii.hpp"
#include "core/text/characters.hpp"
#include "core/text/word_builder.hpp"
#include "core/text/word_shortcuts.hpp"

namespace thresher {
namespace {

// The next character that is not invisible.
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

// U+202E is written byte by byte, because compilers warn about a literal that holds it.
constexpr std::array kOverrideBytes{'\xE2', '\x80', '\xAE'};
constexpr std::string_view kRightToLeftOverride(kOverrideBytes.data(), kOverrideBytes.size());

// Adds the character at `at` and its marks, and returns where they end.
std::size_t add_cluster(WordBuilder& builder, std::string_view text, std::size_t at) {
  builder.add(read_visible(text, at));
  for (std::size_t after = at;; at = after) {
    const Character& character = read_visible(text, after);
    if (character.role != Character::Role::mark) return at;
    builder.add(character);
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
    const char byte = text_[at_];
    if (ascii::is_alnum(byte)) return read_ascii_or_any_word();
    if (!ascii::is_8bit(byte) && byte != '$') {
      ++at_;
      continue;
    }
    std::size_t after = at_;
    switch (read_character(text_, after).role) {
      case Character::Role::letter:
      case Character::Role::digit:
        return read_any_word();
      case Character::Role::currency:
        return peek_visible(text_, after).role == Character::Role::digit ? read_any_word() : read_symbol();
      case Character::Role::symbol:
        return read_symbol();
      case Character::Role::unspaced:
        if (auto word = read_pair()) return word;
        break;
      default:
        reversed_ |= text_.substr(at_).starts_with(kRightToLeftOverride);
        at_ = after;
    }
  }
  return std::nullopt;
}

inline std::optional<Word> WordSplitter::read_ascii_or_any_word() {
  std::optional<Word> word = read_ascii_word(text_, at_, folded_);
  if (!word) word = read_any_word();
  return word;
}

Word WordSplitter::read_any_word() {
  const std::size_t start = at_;
  WordBuilder builder;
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
      builder.add(*character);
      at_ = after;
      break;
    } else if (character->role != Character::Role::digit && character->role != Character::Role::mark) {
      // Joining stops at the limit, so that punctuation cannot turn a whole text into one cut word.
      if (builder.full() || !joins(*previous, *character, text_.substr(after))) break;
    }
    // A soft hyphen is ordinary typesetting, so it is no sign of a disguise.
    zero_width |= gap && !text_.substr(at_).starts_with("\u00AD");
    builder.add(*character);
    previous = character;
  }
  word.original = text_.substr(start, at_ - start);
  word.capitals = capitals > 1 && capitals == cased;
  // Persian and Indic spelling needs zero-width characters; alphabets with case do not.
  word.disguised |= builder.fold_look_alikes() || (zero_width && cased > 0);
  builder.encode(folded_, word);
  return word;
}

std::optional<Word> WordSplitter::read_pair() {
  if (auto word = read_ideograph_pair(text_, at_)) {
    in_pairs_ = true;
    return word;
  }
  const std::size_t start = at_;
  WordBuilder builder;
  at_ = add_cluster(builder, text_, at_);
  std::size_t end = at_;
  const bool has_second = peek_visible(text_, at_).role == Character::Role::unspaced;
  if (std::exchange(in_pairs_, has_second) && !has_second) return std::nullopt;
  if (has_second) end = add_cluster(builder, text_, at_);
  Word word{.original = text_.substr(start, end - start), .kind = Word::Kind::pair};
  builder.encode(folded_, word);
  return word;
}

Word WordSplitter::read_symbol() {
  const std::size_t start = at_;
  const Character& first = read_character(text_, at_);
  for (std::size_t after = at_; &read_visible(text_, after) == &first;) at_ = after;
  WordBuilder builder;
  builder.add(first);
  Word word{.original = text_.substr(start, at_ - start), .kind = Word::Kind::symbol};
  builder.encode(folded_, word);
  return word;
}

}  // namespace thresher
