#pragma once

#include <array>
#include <span>

#include "core/text/characters.hpp"
#include "core/text/words.hpp"

namespace thresher {

/// Gathers the folded letters of one word, and then encodes them as UTF-8.
class WordBuilder {
 public:
  struct Letter {
    char32_t code;
    Character::Script script;
    char looks_like;
  };

  void add(const Character& character);

  bool full() const { return size_ == letters_.size(); }

  /// If the word mixes alphabets, and its letters all look like those of one alphabet, rewrites it in that
  /// one. Returns whether it did.
  bool fold_look_alikes();

  /// Sets the word's `text` and `cut`.
  void encode(std::span<char> buffer, Word& word) const;

 private:
  void push(Letter letter);
  void add_mark(char32_t mark);

  std::array<Letter, kMaxWordBytes> letters_;
  std::size_t size_ = 0;
  std::size_t marks_ = 0;
  unsigned scripts_ = 0;  ///< Has a bit for each script in the word.
  bool cut_ = false;
};

}  // namespace thresher
