#include "core/similarity/shingles.hpp"

#include <xxhash.h>

#include <bit>

namespace thresher {

std::optional<Shingle> ShingleSplitter::next() {
  while (const auto word = words_.next()) {
    const std::uint64_t hash =
        XXH3_64bits_withSeed(word->text.data(), word->text.size(), static_cast<std::uint64_t>(key_));
    hashes_ = {hashes_[1], hashes_[2], hash};
    starts_ = {starts_[1], starts_[2], word->original.data()};
    if (++words_read_ < kShingleWords) continue;
    // Rotating makes the order of the words count.
    return Shingle{.hash = std::rotl(hashes_[0], 42) + std::rotl(hashes_[1], 21) + hashes_[2],
                   .text = {starts_[0], word->original.data() + word->original.size()}};
  }
  return std::nullopt;
}

}  // namespace thresher
