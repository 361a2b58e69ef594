#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/hash_key.hpp"

namespace thresher {

inline constexpr std::size_t kSketchBins = 64;
inline constexpr std::size_t kFewestSketchWords = 10;
/// A sketch covers this many words from the start of a text.
inline constexpr std::size_t kMostSketchWords = 160;
/// Enough text for that many words.
inline constexpr std::size_t kSketchedBytes = 1536;

/// Stands for a text when texts are compared. It holds only 16-bit pieces of keyed hashes; zero marks an
/// empty bin.
struct Sketch {
  /// One-permutation MinHash: each shingle falls into a bin, and each bin keeps its least one.
  std::array<std::uint16_t, kSketchBins> bins{};
  std::array<std::uint16_t, 12> opening{};  ///< The first shingles.

  bool operator==(const Sketch&) const = default;
};

/// Nothing for a text of too few words.
std::optional<Sketch> sketch_of(std::string_view text, HashKey key);

/// Estimates the share of a text's shingles that the other text has too (Dice's coefficient), from 0 to 1.
double resemblance(const Sketch& one, const Sketch& other);

/// Whether they share most of their text and begin alike. Short notes above the same long disclaimer
/// do only the first.
bool are_near_copies(const Sketch& one, const Sketch& other);

/// Groups near-copies, in linear time. Returns for each sketch the index of its group's first one, of
/// which it is itself a near-copy: a chain of small changes cannot join unrelated texts.
std::vector<std::size_t> cluster(std::span<const Sketch> sketches);

}  // namespace thresher
