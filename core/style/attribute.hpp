#pragma once

#include <span>
#include <string>
#include <vector>

namespace thresher {

inline constexpr std::size_t kFewestQuestionedWords = 50;
inline constexpr std::size_t kFewestKnownWords = 200;

struct Writer {
  std::string name;
  std::vector<std::string> texts;
};

struct RankedWriter {
  std::string name;
  std::size_t known_words = 0;
  double probability = 0;
};

/// A word or a measure of vocabulary that speaks for the best candidate or its rival. Words are counted in
/// uses per 1,000.
struct StyleMarker {
  std::string name;
  double weight = 0;  ///< Positive towards the best candidate.
  double in_text = 0;
  double in_best = 0;
  double in_rival = 0;
};

struct Attribution {
  enum class Answer { candidate, undecided, none_of_them, too_short };

  Answer answer = Answer::too_short;
  std::size_t words = 0;
  /// Likeliest first. Empty if the text is too short.
  std::vector<RankedWriter> ranking;
  double someone_else = 0;  ///< The rest of the probability.
  /// Whom the markers compare the best candidate with: the second one or, if empty, someone else.
  std::string rival;
  std::vector<StyleMarker> markers;  ///< Strongest first.
};

/// Weighs which of one or more writers wrote `text`, against the chance that none did. Throws if one of
/// them has too few known words.
Attribution attribute(std::string_view text, std::span<const Writer> writers);

}  // namespace thresher
