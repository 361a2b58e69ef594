#include "core/text/word_builder.hpp"

#include <unicode/utf8.h>

#include <algorithm>

namespace thresher {
namespace {

using Letters = std::span<WordBuilder::Letter>;

struct Alphabet {
  Character::Script script;
  std::u32string_view latin;
  std::u32string_view own;
};
constexpr Alphabet kCyrillic{Character::Script::cyrillic, U"abcehikmoptuxy", U"авсенікмортиху"};
constexpr Alphabet kGreek{Character::Script::greek, U"abehikmnoptuvxyz", U"αβεηικμνορτυνχυζ"};

std::size_t count_in(Character::Script script, Letters letters) {
  return std::ranges::count(letters, script, &WordBuilder::Letter::script);
}

// Rewrites every letter of another script with `translate`, unless it gives 0 for one.
template <class Translate>
bool rewrite_in(Character::Script script, Letters letters, Translate translate) {
  const auto foreign = [&](const WordBuilder::Letter& letter) {
    return letter.script != Character::Script::none && letter.script != script;
  };
  const auto stays = [&](const WordBuilder::Letter& letter) {
    return foreign(letter) && translate(letter) == 0;
  };
  if (std::ranges::none_of(letters, foreign) || std::ranges::any_of(letters, stays)) return false;
  for (WordBuilder::Letter& letter : letters) {
    if (foreign(letter)) letter.code = translate(letter);
  }
  return true;
}

bool rewrite_in_latin(Letters letters) {
  return rewrite_in(Character::Script::latin, letters,
                    [](const WordBuilder::Letter& letter) -> char32_t { return letter.looks_like; });
}

bool rewrite_in(const Alphabet& alphabet, Letters letters) {
  return count_in(alphabet.script, letters) > 0 &&
         rewrite_in(alphabet.script, letters, [&](const WordBuilder::Letter& letter) {
           const std::size_t index =
               alphabet.latin.find(letter.looks_like != 0 ? letter.looks_like : letter.code);
           return index == std::u32string_view::npos ? U'\0' : alphabet.own[index];
         });
}

bool fold_mixed_scripts(Letters letters) {
  const std::size_t cased = letters.size() - count_in(Character::Script::none, letters);
  for (const auto script : {Character::Script::latin, Character::Script::cyrillic, Character::Script::greek,
                            Character::Script::other}) {
    if (count_in(script, letters) == cased) return false;
  }
  // Where both readings are possible, the alphabet of most letters wins.
  if (count_in(Character::Script::latin, letters) * 2 >= cased && rewrite_in_latin(letters)) return true;
  return rewrite_in(kCyrillic, letters) || rewrite_in(kGreek, letters) || rewrite_in_latin(letters);
}

}  // namespace

void WordBuilder::add(const Character& character) {
  if (character.role == Character::Role::mark) return add_mark(character.folded[0]);
  for (const char32_t c : character.folded) {
    if (c == 0) break;
    push({c, character.script, character.looks_like});
  }
}

void WordBuilder::push(Letter letter) {
  if (full()) {
    cut_ = true;
    return;
  }
  letters_[size_++] = letter;
  if (letter.script != Character::Script::none) scripts_ |= 1U << static_cast<unsigned>(letter.script);
}

// In alphabets with case, an accent that does not combine with its letter is decoration, such as a stress
// mark or a strike-through, and is dropped.
void WordBuilder::add_mark(char32_t mark) {
  if (size_ == 0 || full() || ++marks_ > kMaxWordBytes) return;
  Letter& base = letters_[size_ - 1];
  if (const char32_t both = compose(base.code, mark)) {
    base.code = both;
  } else if (base.script == Character::Script::none && base.code >= 0x80 && !is_common_ideograph(base.code)) {
    push({mark, Character::Script::none, 0});
  }
}

bool WordBuilder::fold_look_alikes() {
  if ((scripts_ & (scripts_ - 1)) == 0) return false;
  // Honest compounds such as "IT-отдел" change alphabet at a hyphen, so each side is judged alone.
  bool rewritten = false;
  const auto end = letters_.begin() + size_;
  for (auto begin = letters_.begin(); begin != end;) {
    const auto hyphen = std::ranges::find(begin + 1, end, U'-', &Letter::code);
    rewritten |= fold_mixed_scripts({begin, hyphen});
    begin = hyphen;
  }
  return rewritten;
}

void WordBuilder::encode(std::span<char> buffer, Word& word) const {
  std::size_t length = 0;
  word.cut = cut_;
  for (const Letter& letter : std::span(letters_).first(size_)) {
    if (length + U8_LENGTH(letter.code) > buffer.size()) {
      word.cut = true;
      break;
    }
    U8_APPEND_UNSAFE(buffer, length, letter.code);
  }
  word.text = {buffer.data(), length};
}

}  // namespace thresher
