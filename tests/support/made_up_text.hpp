#pragma once

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace thresher {

/// Words that another seed does not give.
inline std::vector<std::string> made_up_words(std::uint64_t seed, std::size_t count) {
  std::mt19937_64 chance(seed);
  std::vector<std::string> words(count, std::string(7, ' '));
  for (std::string& word : words)
    std::ranges::generate(word, [&] { return static_cast<char>('a' + chance() % 26); });
  return words;
}

inline std::string text_of(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : " ").append(word);
  return text;
}

inline std::string made_up_text(std::uint64_t seed, std::size_t words) {
  return text_of(made_up_words(seed, words));
}

}  // namespace thresher
