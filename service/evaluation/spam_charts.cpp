#include "service/evaluation/spam_charts.hpp"

#include <algorithm>
#include <cmath>

namespace thresher {
namespace {

// All that matters happens below one per cent, so errors are drawn on a logarithmic scale.
constexpr double kSmallestShownShare = 1e-5;

double log_share(Share share) {
  return std::log10(std::max(share.value_or(0), kSmallestShownShare));
}

Axis error_axis(std::string title) {
  return {std::move(title), {{-5, "0"}, {-4, "0.01%"}, {-3, "0.1%"}, {-2, "1%"}, {-1, "10%"}, {0, "100%"}}};
}

Chart roc_chart(std::span<const Outcome> outcomes) {
  const Confusion confusion(outcomes);
  const auto lost = [&](std::size_t ham) { return log_share(ratio(ham, confusion.total(Label::ham))); };
  Curve curve{.style = "spam"};
  for (const auto [ham_lost, spam_caught] : roc_curve(outcomes)) {
    curve.points.emplace_back(lost(ham_lost),
                              100 * ratio(spam_caught, confusion.total(Label::spam)).value_or(0));
  }
  return {.title = "ROC curve: what each threshold would lose and catch",
          .x = error_axis("Good mail lost"),
          .y = linear_axis("Spam caught, %", 0, 100),
          .curves = {std::move(curve)},
          .marks = {{lost(confusion.marked(Label::ham)), "your setting"}}};
}

Chart score_chart(std::span<const Outcome> outcomes, const Thresholds& thresholds) {
  constexpr std::size_t kBins = 50;
  const double threshold = std::log(thresholds.bad);
  const auto [lowest, highest] = std::ranges::minmax(outcomes, {}, &Outcome::score);
  Chart chart{.title = "Scores",
              .x = linear_axis("Score: the log of the odds of spam", std::min(lowest.score, 0.0),
                               std::max(highest.score, threshold)),
              .marks = {{threshold, "spam from here"}}};
  const double left = chart.x.ticks.front().value;
  const double width = (chart.x.ticks.back().value - left) / kBins;
  double tallest = 0;
  for (const Label label : {Label::ham, Label::spam}) {
    std::array<double, kBins> bins{};
    for (const Outcome& outcome : outcomes) {
      if (outcome.label == label)
        ++bins.at(std::min(kBins - 1, static_cast<std::size_t>((outcome.score - left) / width)));
    }
    Curve curve{.name = std::string(name_of(label)), .style = std::string(name_of(label))};
    double edge = left;
    for (const double messages : bins) {
      curve.points.emplace_back(edge, messages);
      curve.points.emplace_back(edge += width, messages);
    }
    chart.curves.push_back(std::move(curve));
    tallest = std::max(tallest, std::ranges::max(bins));
  }
  chart.y = linear_axis("Messages", 0, tallest);
  return chart;
}

Chart learning_chart(std::span<const Outcome> outcomes) {
  constexpr std::size_t kPeriods = 12;
  Curve missed{.name = "spam delivered", .style = "spam"};
  Curve lost{.name = "good mail lost", .style = "ham"};
  double worst = 0;
  for (std::size_t period = 0; period < kPeriods; ++period) {
    const std::size_t begin = outcomes.size() * period / kPeriods;
    const std::size_t end = outcomes.size() * (period + 1) / kPeriods;
    const Confusion confusion(outcomes.subspan(begin, end - begin));
    for (const auto& [curve, right] :
         {std::pair(&missed, confusion.recall()), std::pair(&lost, confusion.specificity())}) {
      if (!right) continue;
      curve->points.emplace_back(static_cast<double>(begin + end) / 2, 100 * (1 - *right));
      worst = std::max(worst, curve->points.back().second);
    }
  }
  return {.title = "Learning curve",
          .x = linear_axis("Messages judged and learnt", 0, static_cast<double>(outcomes.size())),
          .y = linear_axis("Mistakes, %", 0, worst),
          .curves = {std::move(missed), std::move(lost)}};
}

}  // namespace

std::vector<Chart> spam_charts(std::span<const Outcome> outcomes, const Thresholds& thresholds) {
  return {roc_chart(outcomes), score_chart(outcomes, thresholds), learning_chart(outcomes)};
}

}  // namespace thresher
