#pragma once

#include <fmt/core.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "core/text/ascii.hpp"

namespace thresher {

enum class Label { ham, spam };
enum class Verdict { ham, unsure, spam };
enum class Classifier { perceptron, bayes };

/// Both are odds.
struct Thresholds {
  double bad = 150;
  double good = 1;
};

/// The sign of the scores that belong to a label.
constexpr double sign_of(Label label) {
  return label == Label::spam ? 1 : -1;
}

/// `score` is the natural log of the odds of spam.
inline Verdict decide(double score, const Thresholds& thresholds) {
  if (score > std::log(thresholds.bad)) return Verdict::spam;
  return -score > std::log(thresholds.good) ? Verdict::ham : Verdict::unsure;
}

/// A threshold in both of its units: "150 (score 5.0)". `label` is the one that the odds favour.
inline std::string describe_odds(double odds, Label label = Label::spam) {
  return fmt::format("{:.{}f} (score {:.1f})", odds, odds < 100 && odds != std::floor(odds) ? 1 : 0,
                     sign_of(label) * std::log(odds) + 0.0);
}

inline double probability_of(double score) {
  return 1 / (1 + std::exp(-score));
}

inline std::string_view name_of(Label label) {
  return label == Label::spam ? "spam" : "ham";
}

inline std::string_view name_of(Verdict verdict) {
  if (verdict == Verdict::unsure) return "unsure";
  return verdict == Verdict::spam ? "spam" : "ham";
}

/// In any letter case.
inline std::optional<Verdict> verdict_named(std::string_view name) {
  for (const Verdict verdict : {Verdict::ham, Verdict::unsure, Verdict::spam}) {
    if (ascii::equals(name, name_of(verdict))) return verdict;
  }
  return std::nullopt;
}

}  // namespace thresher
