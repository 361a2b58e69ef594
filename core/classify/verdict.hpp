#pragma once

#include <optional>
#include <string_view>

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
Verdict decide(double score, const Thresholds& thresholds);
double probability_of(double score);

std::string_view name_of(Label label);
std::string_view name_of(Verdict verdict);
/// In any letter case.
std::optional<Verdict> verdict_named(std::string_view name);

}  // namespace thresher
