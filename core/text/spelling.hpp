#pragma once

#include <array>
#include <span>

#include "core/text/characters.hpp"
#include "core/text/words.hpp"

namespace thresher {

/// The folded letters of one word, before they are encoded.
class Spelling {
 public:
  struct Letter {
    char32_t code;
    Character::Script script;
    char looks_like;
  };

  void add(const Character& character);

  bool full() const { return size_ == letters_.size(); }

  /// Rewrites letters that mix alphabets in one of them, if all the others can pass for its own.
  /// Returns whether it did.
  bool unmix();

  /// Sets the word's `text` and `cut`.
  void encode(std::span<char> buffer, Word& word) const;

 private:
  void push(Letter letter);
  void add_mark(char32_t mark);

  std::array<Letter, kMaxWordBytes> letters_;
  std::size_t size_ = 0;
  std::size_t marks_ = 0;
  unsigned scripts_ = 0;  ///< A bit for each.
  bool cut_ = false;
};

}  // namespace thresher
