#include "core/style/attribute.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/error.hpp"
#include "core/style/style_counts.hpp"

namespace thresher {
namespace {

// A word's rate varies between writers as a gamma distribution with this shape, which is by about half the
// rate.
constexpr double kWriterShape = 4;
// Burstiness is how much a word's rate varies between one writer's texts: its variance over its square. This
// prior holds until the texts show otherwise.
constexpr double kPriorBurstiness = 0.2;
constexpr double kBurstinessPriorWeight = 5;
// The windows of one text share a topic, so however many there are, this much of their variance stays.
constexpr double kTopicVariance = 0.2;
// Markers are not independent of each other, so their summed evidence is overstated.
constexpr double kEvidenceDamping = 0.5;
constexpr double kDecidingOdds = 3;
constexpr std::size_t kMarkersShown = 8;

struct WriterCounts {
  std::vector<StyleCounts> texts;
  StyleCounts all;
};

// The evidence of one marker. Each vector has an entry for each known writer, and a last one for an unknown
// writer.
struct MarkerEvidence {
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

double burstiness_of(std::size_t marker, std::span<const WriterCounts> known) {
  double excess = kPriorBurstiness * kBurstinessPriorWeight;
  double scale = kBurstinessPriorWeight;
  for (const auto& [texts, all] : known) {
    if (texts.size() < 2) continue;
    for (const StyleCounts& text : texts) {
      const double expected = text.words * all.uses[marker] / all.words;
      excess += std::pow(text.uses[marker] - expected, 2) - expected;
      scale += expected * expected;
    }
  }
  return std::max(0.0, excess / scale);
}

MarkerEvidence word_evidence(const std::string& word, std::size_t marker, const StyleCounts& text,
                             std::span<const WriterCounts> known) {
  constexpr double kUnseenUses = 0.5;
  double usual = 0;
  for (const WriterCounts& writer : known)
    usual += (writer.all.uses[marker] + kUnseenUses) / writer.all.words;
  usual /= static_cast<double>(known.size());
  const double burstiness = burstiness_of(marker, known);

  MarkerEvidence evidence{.name = word, .in_text = 1000 * text.uses[marker] / text.words};
  const auto add = [&](double uses, double words) {
    const double rate = (uses + kWriterShape) / (words + kWriterShape / usual);
    const double shape = 1 / (burstiness + 1 / (uses + kWriterShape));
    evidence.expected.push_back(1000 * rate);
    evidence.log_likelihoods.push_back(log_negative_binomial(text.uses[marker], rate * text.words, shape));
  };
  for (const WriterCounts& writer : known) add(writer.all.uses[marker], writer.all.words);
  add(0, 0);
  return evidence;
}

std::optional<MarkerEvidence> vocabulary_evidence(std::size_t measure, const StyleCounts& text,
                                                  std::span<const WriterCounts> known) {
  double usual = 0;
  double variance = 0;
  for (const WriterCounts& writer : known) {
    const Moments& windows = writer.all.vocabulary[measure];
    if (windows.count < 2) return std::nullopt;
    usual += windows.mean() / static_cast<double>(known.size());
    variance += (windows.squares - windows.sum * windows.mean()) / (windows.count - 1) /
                static_cast<double>(known.size());
  }
  if (variance < 1e-6) return std::nullopt;

  const Moments& seen = text.vocabulary[measure];
  MarkerEvidence evidence{.name = std::string(kVocabularyMeasures[measure]), .in_text = seen.mean()};
  const auto add = [&](double mean, double uncertainty) {
    const double spread = variance * (1 / seen.count + kTopicVariance + uncertainty);
    evidence.expected.push_back(mean);
    evidence.log_likelihoods.push_back(-(std::log(spread) + std::pow(seen.mean() - mean, 2) / spread) / 2);
  };
  for (const WriterCounts& writer : known)
    add(writer.all.vocabulary[measure].mean(), 1 / writer.all.vocabulary[measure].count);
  add(usual, 1 / kWriterShape);
  return evidence;
}

std::vector<WriterCounts> count_writers(std::span<const Writer> writers, const MarkerWords& markers) {
  std::vector<WriterCounts> known;
  for (const auto& [name, texts] : writers) {
    WriterCounts& counts = known.emplace_back();
    for (const std::string& text : texts) counts.all += counts.texts.emplace_back(count_style(text, markers));
    if (counts.all.words < kFewestKnownWords) {
      throw Error(
          Fault::bad_data,
          fmt::format("the known mail of {} has {} words of their own; it takes {}, and thousands are better",
                      name, counts.all.words, kFewestKnownWords));
    }
  }
  return known;
}

std::vector<double> probabilities_from(std::span<const MarkerEvidence> all_evidence, std::size_t candidates) {
  std::vector<double> values(candidates);
  for (const MarkerEvidence& evidence : all_evidence) {
    std::ranges::transform(values, evidence.log_likelihoods, values.begin(), std::plus());
  }
  const double highest = std::ranges::max(values);
  for (double& value : values) value = std::exp(kEvidenceDamping * (value - highest));
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  for (double& value : values) value /= sum;
  return values;
}

std::vector<StyleMarker> deciding_markers(std::span<const MarkerEvidence> all_evidence, std::size_t best,
                                          std::size_t rival) {
  std::vector<StyleMarker> markers;
  for (const auto& [name, in_text, expected, log_likelihoods] : all_evidence) {
    markers.push_back({name, kEvidenceDamping * (log_likelihoods[best] - log_likelihoods[rival]), in_text,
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
  const auto known = count_writers(writers, words);
  const StyleCounts counts = count_style(text, words);
  Attribution result{.words = static_cast<std::size_t>(counts.words)};
  if (result.words < kFewestQuestionedWords) return result;

  std::vector<MarkerEvidence> all_evidence;
  for (const auto& [word, marker] : words) all_evidence.push_back(word_evidence(word, marker, counts, known));
  for (std::size_t measure = 0; measure < kVocabularyMeasures.size(); ++measure) {
    if (auto evidence = vocabulary_evidence(measure, counts, known))
      all_evidence.push_back(std::move(*evidence));
  }
  const std::size_t unknown_writer = writers.size();
  const auto probabilities = probabilities_from(all_evidence, unknown_writer + 1);
  std::vector<std::size_t> order(writers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return probabilities[i]; });
  for (const std::size_t i : order) {
    result.ranking.push_back(
        {writers[i].name, static_cast<std::size_t>(known[i].all.words), probabilities[i]});
  }
  result.someone_else = probabilities[unknown_writer];

  const auto decides = [](double probability) { return probability > kDecidingOdds * (1 - probability); };
  using enum Attribution::Answer;
  result.answer = decides(probabilities[order[0]]) ? candidate
                  : decides(result.someone_else)   ? none_of_them
                                                   : undecided;
  const std::size_t rival = order.size() == 1 || result.answer == none_of_them ? unknown_writer : order[1];
  if (rival != unknown_writer) result.rival = writers[rival].name;
  result.markers = deciding_markers(all_evidence, order[0], rival);
  return result;
}

}  // namespace thresher
