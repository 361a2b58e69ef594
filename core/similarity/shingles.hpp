#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/hash_key.hpp"
#include "core/text/words.hpp"

namespace thresher {

inline constexpr std::size_t kShingleWords = 3;

/// A run of neighbouring words, whatever their case and the punctuation between them.
struct Shingle {
  std::uint64_t hash = 0;
  std::string_view text;  ///< The part of the input that it covers.
};

/// Yields a shingle for each word from the third on.
class ShingleSplitter {
 public:
  /// `text` must outlive the splitter.
  ShingleSplitter(std::string_view text, HashKey key) : words_(text), key_(key) {}

  std::optional<Shingle> next();

 private:
  WordSplitter words_;
  HashKey key_;
  std::size_t words_read_ = 0;
  std::array<std::uint64_t, kShingleWords> hashes_{};
  std::array<const char*, kShingleWords> starts_{};
};

}  // namespace thresher
