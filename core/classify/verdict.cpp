#include "core/classify/verdict.hpp"

#include <cmath>

#include "core/text/ascii.hpp"

namespace thresher {

Verdict decide(double score, const Thresholds& thresholds) {
  if (score > std::log(thresholds.bad)) return Verdict::spam;
  return -score > std::log(thresholds.good) ? Verdict::ham : Verdict::unsure;
}

double probability_of(double score) {
  return 1 / (1 + std::exp(-score));
}

std::string_view name_of(Label label) {
  return label == Label::spam ? "spam" : "ham";
}

std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::unsure) return "unsure";
  return verdict == Verdict::spam ? "spam" : "ham";
}

std::optional<Verdict> verdict_named(std::string_view name) {
  for (const Verdict verdict : {Verdict::ham, Verdict::unsure, Verdict::spam}) {
    if (ascii::equals(name, name_of(verdict))) return verdict;
  }
  return std::nullopt;
}

}  // namespace thresher
