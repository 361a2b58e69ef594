#include "core/style/habits.hpp"

#include <algorithm>
#include <unordered_set>

#include "core/style/function_words.hpp"
#include "core/text/words.hpp"

namespace thresher {
namespace {

// They make up about half of English prose, and a tenth at most of its neighbours'.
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
  for (const std::string_view word : english_function_words()) {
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

Habits& Habits::operator+=(const Habits& other) {
  words += other.words;
  uses.resize(other.uses.size());
  std::ranges::transform(uses, other.uses, uses.begin(), std::plus());
  for (std::size_t i = 0; i < richness.size(); ++i) add_moments(richness[i], other.richness[i]);
  return *this;
}

Habits habits_of(std::string_view text, const MarkerWords& markers) {
  Habits habits{.uses = std::vector<double>(markers.size())};
  std::unordered_set<std::string> distinct;
  std::size_t in_window = 0;
  double letters = 0;
  for_each_prose_word(text, [&](const std::string& word) {
    ++habits.words;
    if (const auto marker = markers.find(word); marker != markers.end()) ++habits.uses[marker->second];
    letters += letters_in(word);
    distinct.insert(word);
    if (++in_window < kRichnessWindow) return;
    const std::array values{100.0 * static_cast<double>(distinct.size()) / kRichnessWindow,
                            letters / kRichnessWindow};
    for (std::size_t i = 0; i < values.size(); ++i)
      add_moments(habits.richness[i], {1, values[i], values[i] * values[i]});
    distinct.clear();
    in_window = 0;
    letters = 0;
  });
  return habits;
}

}  // namespace thresher
