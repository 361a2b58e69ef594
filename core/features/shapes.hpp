#pragma once

#include <string>
#include <string_view>

#include "core/text/words.hpp"

namespace thresher {

/// The first `length` runs of capitals, small letters, digits, non-ASCII (as u) and other signs:
/// "Bob <bob42@example.com>" begins "Aa <a9@a".
std::string shape_of(std::string_view text, std::size_t length);

/// The power of two at or below a count, so that near counts are the same feature: 0, 1, 2, 4, 8, ...
std::string magnitude_of(std::size_t count);

/// The last two labels of a host name: "example.com" of "mx.eu.example.com". Three where a country
/// registers names under a second level: "example.co.uk".
std::string_view domain_of(std::string_view host);

/// True for a word that no second message will share, such as a tracking code or a signature.
bool is_noise(const Word& word);

/// Calls `use` with each of the first `limit` words of `text`, noise aside.
template <class Use>
void for_first_words(std::string_view text, std::size_t limit, Use use) {
  WordSplitter words(text);
  for (std::size_t count = 0; count < limit; ++count) {
    const auto word = words.next();
    if (!word) return;
    if (!is_noise(*word)) use(*word);
  }
}

}  // namespace thresher
