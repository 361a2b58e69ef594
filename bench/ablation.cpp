// Prints (1-ROCA)% on a corpus with each family of features left out, and the CPU time of each stage.
// Judges 100 messages, learns them, and so on; the first 1,000 are only learnt. See bench/README.md.

#include <fmt/core.h>

#include <utility>

#include "bench/corpus.hpp"
#include "bench/cpu_time.hpp"
#include "core/evaluation/measures.hpp"
#include "core/features/extract.hpp"
#include "tests/support/memory_model.hpp"

namespace thresher {
namespace {

constexpr std::size_t kRound = 100;
constexpr std::size_t kWarmUp = 1000;

void run_trial(std::span<const LabelledMail> corpus, std::string_view name, FamilySet left_out) {
  MemoryModel model;
  std::vector<Outcome> outcomes;
  std::vector<Lesson> round;
  double features = 0;
  double extracting = 0;
  double judging = 0;
  for (std::size_t number = 0; number < corpus.size(); ++number) {
    const auto& [label, message] = corpus[number];
    const double start = cpu_microseconds();
    round.push_back({.label = label, .features = extract_features(message, {.left_out = left_out}).features});
    const double extracted = cpu_microseconds();
    const double score = model.judged(round.back().features).score;
    judging += cpu_microseconds() - extracted;
    extracting += extracted - start;
    features += round.back().features.ids.size();
    if (number >= kWarmUp) outcomes.push_back({.label = label, .score = score});
    if (round.size() == kRound) model.teach(std::exchange(round, {}));
  }
  const double count = corpus.size();
  fmt::print("| {} | {:.4f} | {:.0f} features | extract {:.1f} us | judge {:.1f} us |\n", name,
             100 * area_above(roc_curve(outcomes)).value_or(0), features / count, extracting / count,
             judging / count);
}

}  // namespace
}  // namespace thresher

int main(int count, char** arguments) {
  using namespace thresher;
  if (count != 2) {
    fmt::print(stderr, "usage: bench_ablation INDEX\n");
    return 1;
  }
  const auto corpus = read_corpus(arguments[1]);
  run_trial(corpus, "nothing", {});
  for (std::size_t family = 0; family < kFamilies.size(); ++family) {
    run_trial(corpus, kFamilies[family].name, FamilySet().set(family));
  }
}
