#pragma once

#include <array>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace thresher {

/// The words whose use tells writers apart, each with its index.
using MarkerWords = std::unordered_map<std::string, std::size_t>;

/// English function words for English texts. For others, their own commonest words stand in.
MarkerWords choose_marker_words(std::span<const std::string_view> texts);

/// Vocabulary is measured in windows of this many words, since the share of distinct words falls as a text
/// grows.
inline constexpr std::size_t kVocabularyWindow = 40;
inline constexpr std::array<std::string_view, 2> kVocabularyMeasures{"distinct words per 100",
                                                                     "letters per word"};

/// Sums over the windows of a text.
struct Moments {
  double count = 0;
  double sum = 0;
  double squares = 0;

  double mean() const { return sum / count; }
};

/// The counts that describe the style of one text, or of all of one writer's.
struct StyleCounts {
  double words = 0;
  std::vector<double> uses;  ///< Of each marker word.
  std::array<Moments, kVocabularyMeasures.size()> vocabulary{};

  StyleCounts& operator+=(const StyleCounts& other);
};

StyleCounts count_style(std::string_view text, const MarkerWords& markers);

}  // namespace thresher
