#include "core/style/attribute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/error.hpp"
#include "core/style/habits.hpp"

namespace thresher {
namespace {

// How writers differ in a word's rate, as the shape of a gamma distribution: by about half of it.
constexpr double kWriterShape = 4;
// How one writer's texts differ in it (the variance of the rate over its square), until texts show it.
constexpr double kUsualBurstiness = 0.2;
constexpr double kBurstinessBelief = 5;
// The windows of one text share a topic, so however many there are, this much of their variance stays.
constexpr double kTopicVariance = 0.2;
// Habits are not independent of each other, so their summed evidence is overstated.
constexpr double kStyleDamping = 0.5;
constexpr double kDecidingOdds = 3;
constexpr std::size_t kMarkersShown = 8;

struct KnownHabits {
  std::vector<Habits> texts;
  Habits all;
};

// What one habit says, for each writer and last for a stranger: a writer of whom nothing is known.
struct Testimony {
  std::string name;
  double in_text = 0;
  std::vector<double> expected;
  std::vector<double> log_likelihoods;
};

// Without the term that depends on `count` alone.
double log_negative_binomial(double count, double mean, double shape) {
  return std::lgamma(count + shape) - std::lgamma(shape) + shape * std::log(shape / (shape + mean)) +
         count * std::log(mean / (shape + mean));
}

double burstiness_of(std::size_t marker, std::span<const KnownHabits> known) {
  double excess = kUsualBurstiness * kBurstinessBelief;
  double scale = kBurstinessBelief;
  for (const auto& [texts, all] : known) {
    if (texts.size() < 2) continue;
    for (const Habits& text : texts) {
      const double expected = text.words * all.uses[marker] / all.words;
      excess += std::pow(text.uses[marker] - expected, 2) - expected;
      scale += expected * expected;
    }
  }
  return std::max(0.0, excess / scale);
}

Testimony word_testimony(const std::string& word, std::size_t marker, const Habits& text,
                         std::span<const KnownHabits> known) {
  constexpr double kUnseenUses = 0.5;
  double usual = 0;
  for (const KnownHabits& writer : known) usual += (writer.all.uses[marker] + kUnseenUses) / writer.all.words;
  usual /= static_cast<double>(known.size());
  const double burstiness = burstiness_of(marker, known);

  Testimony testimony{.name = word, .in_text = 1000 * text.uses[marker] / text.words};
  const auto add = [&](double uses, double words) {
    const double rate = (uses + kWriterShape) / (words + kWriterShape / usual);
    const double shape = 1 / (burstiness + 1 / (uses + kWriterShape));
    testimony.expected.push_back(1000 * rate);
    testimony.log_likelihoods.push_back(log_negative_binomial(text.uses[marker], rate * text.words, shape));
  };
  for (const KnownHabits& writer : known) add(writer.all.uses[marker], writer.all.words);
  add(0, 0);
  return testimony;
}

std::optional<Testimony> richness_testimony(std::size_t measure, const Habits& text,
                                            std::span<const KnownHabits> known) {
  double usual = 0;
  double variance = 0;
  for (const KnownHabits& writer : known) {
    const Moments& windows = writer.all.richness[measure];
    if (windows.count < 2) return std::nullopt;
    usual += windows.mean() / static_cast<double>(known.size());
    variance += (windows.squares - windows.sum * windows.mean()) / (windows.count - 1) /
                static_cast<double>(known.size());
  }
  if (variance < 1e-6) return std::nullopt;

  const Moments& seen = text.richness[measure];
  Testimony testimony{.name = std::string(kRichnessNames[measure]), .in_text = seen.mean()};
  const auto add = [&](double mean, double doubt) {
    const double spread = variance * (1 / seen.count + kTopicVariance + doubt);
    testimony.expected.push_back(mean);
    testimony.log_likelihoods.push_back(-(std::log(spread) + std::pow(seen.mean() - mean, 2) / spread) / 2);
  };
  for (const KnownHabits& writer : known)
    add(writer.all.richness[measure].mean(), 1 / writer.all.richness[measure].count);
  add(usual, 1 / kWriterShape);
  return testimony;
}

std::vector<KnownHabits> known_habits(std::span<const Writer> writers, const MarkerWords& markers) {
  std::vector<KnownHabits> known;
  for (const auto& [name, texts] : writers) {
    KnownHabits& habits = known.emplace_back();
    for (const std::string& text : texts) habits.all += habits.texts.emplace_back(habits_of(text, markers));
    if (habits.all.words < kFewestKnownWords) {
      throw Error(
          Fault::bad_data,
          fmt::format("the known mail of {} has {} words of their own; it takes {}, and thousands are better",
                      name, habits.all.words, kFewestKnownWords));
    }
  }
  return known;
}

std::vector<double> probabilities_from(std::span<const Testimony> testimonies, std::size_t suspects) {
  std::vector<double> values(suspects);
  for (const Testimony& testimony : testimonies) {
    std::ranges::transform(values, testimony.log_likelihoods, values.begin(), std::plus());
  }
  const double highest = std::ranges::max(values);
  for (double& value : values) value = std::exp(kStyleDamping * (value - highest));
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= sum;
  return values;
}

std::vector<StyleMarker> deciding_markers(std::span<const Testimony> testimonies, std::size_t best,
                                          std::size_t rival) {
  std::vector<StyleMarker> markers;
  for (const auto& [name, in_text, expected, log_likelihoods] : testimonies) {
    markers.push_back({name, kStyleDamping * (log_likelihoods[best] - log_likelihoods[rival]), in_text,
                       expected[best], expected[rival]});
  }
  std::ranges::sort(markers, std::greater(),
                    [](const StyleMarker& marker) { return std::abs(marker.weight); });
  markers.resize(std::min(markers.size(), kMarkersShown));
  return markers;
}

}  // namespace

Attribution attribute(std::string_view text, std::span<const Writer> writers) {
  std::vector<std::string_view> all_texts;
  for (const Writer& writer : writers)
    all_texts.insert(all_texts.end(), writer.texts.begin(), writer.texts.end());
  const MarkerWords words = choose_marker_words(all_texts);
  const auto known = known_habits(writers, words);
  const Habits habits = habits_of(text, words);
  Attribution result{.words = static_cast<std::size_t>(habits.words)};
  if (result.words < kFewestQuestionedWords) return result;

  std::vector<Testimony> testimonies;
  for (const auto& [word, marker] : words) testimonies.push_back(word_testimony(word, marker, habits, known));
  for (std::size_t measure = 0; measure < kRichnessNames.size(); ++measure) {
    if (auto testimony = richness_testimony(measure, habits, known))
      testimonies.push_back(std::move(*testimony));
  }
  const std::size_t stranger = writers.size();
  const auto probabilities = probabilities_from(testimonies, stranger + 1);
  std::vector<std::size_t> order(writers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return probabilities[i]; });
  for (const std::size_t i : order) {
    result.ranking.push_back(
        {writers[i].name, static_cast<std::size_t>(known[i].all.words), probabilities[i]});
  }
  result.someone_else = probabilities[stranger];

  const auto decides = [](double probability) { return probability > kDecidingOdds * (1 - probability); };
  using enum Attribution::Answer;
  result.answer = decides(probabilities[order[0]]) ? candidate
                  : decides(result.someone_else)   ? none_of_them
                                                   : undecided;
  const std::size_t rival = order.size() == 1 || result.answer == none_of_them ? stranger : order[1];
  if (rival != stranger) result.rival = writers[rival].name;
  result.markers = deciding_markers(testimonies, order[0], rival);
  return result;
}

}  // namespace thresher
