#include "core/style/style_counts.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/style/function_words.hpp"
#include "core/text/split.hpp"
#include "core/text/words.hpp"

namespace thresher {
namespace {

// Texts count as English if this share of their words are English function words. The share is about a half
// in English, and at most a tenth in related languages.
constexpr double kLeastEnglishShare = 0.2;
constexpr std::size_t kCommonestWords = 150;

template <class Use>
void for_each_prose_word(std::string_view text, Use use) {
  WordSplitter words(text);
  while (const auto word = words.next()) {
    if (word->kind == Word::Kind::letters || word->kind == Word::Kind::pair) use(std::string(word->text));
  }
}

double letters_in(std::string_view word) {
  return static_cast<double>(std::ranges::count_if(word, [](char c) { return (c & 0xC0) != 0x80; }));
}

void add_moments(Moments& to, const Moments& more) {
  to = {to.count + more.count, to.sum + more.sum, to.squares + more.squares};
}

}  // namespace

MarkerWords choose_marker_words(std::span<const std::string_view> texts) {
  std::unordered_map<std::string, double> uses;
  double all = 0;
  for (const std::string_view text : texts) {
    for_each_prose_word(text, [&](const std::string& word) {
      ++uses[word];
      ++all;
    });
  }
  MarkerWords markers;
  double english = 0;
  for (const std::string_view word : split(kEnglishFunctionWords, " ")) {
    markers.emplace(word, markers.size());
    if (const auto found = uses.find(std::string(word)); found != uses.end()) english += found->second;
  }
  if (english >= kLeastEnglishShare * all) return markers;

  std::vector<std::pair<double, std::string>> ranked;
  ranked.reserve(uses.size());
  for (const auto& [word, count] : uses) ranked.emplace_back(count, word);
  std::ranges::sort(ranked, std::greater());
  ranked.resize(std::min(ranked.size(), kCommonestWords));
  markers.clear();
  for (const auto& [count, word] : ranked) markers.emplace(word, markers.size());
  return markers;
}

StyleCounts& StyleCounts::operator+=(const StyleCounts& other) {
  words += other.words;
  uses.resize(other.uses.size());
  std::ranges::transform(uses, other.uses, uses.begin(), std::plus());
  for (std::size_t i = 0; i < vocabulary.size(); ++i) add_moments(vocabulary[i], other.vocabulary[i]);
  return *this;
}

StyleCounts count_style(std::string_view text, const MarkerWords& markers) {
  StyleCounts counts{.uses = std::vector<double>(markers.size())};
  std::unordered_set<std::string> distinct;
  std::size_t in_window = 0;
  double letters = 0;
  for_each_prose_word(text, [&](const std::string& word) {
    ++counts.words;
    if (const auto marker = markers.find(word); marker != markers.end()) ++counts.uses[marker->second];
    letters += letters_in(word);
    distinct.insert(word);
    if (++in_window < kVocabularyWindow) return;
    const std::array values{100.0 * static_cast<double>(distinct.size()) / kVocabularyWindow,
                            letters / kVocabularyWindow};
    for (std::size_t i = 0; i < values.size(); ++i)
      add_moments(counts.vocabulary[i], {1, values[i], values[i] * values[i]});
    distinct.clear();
    in_window = 0;
    letters = 0;
  });
  return counts;
}

}  // namespace thresher
