#include "core/explain/totals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/classify/fast_math.hpp"
#include "core/explain/plain_words.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

constexpr std::size_t kExamplesOfText = 4;
constexpr std::size_t kExamplesOfOtherTopics = 2;

// Keeps the features with the highest strengths, which must be positive, highest first.
class Strongest {
 public:
  explicit Strongest(std::size_t count = 0) : count_(count) {}

  // Offers the features from `first` on, whose `parts` are turned into strengths by `strength_of`.
  void offer(std::size_t first, std::span<const float> parts, auto strength_of) {
    for (std::size_t i = 0; count_ > 0 && i < parts.size(); ++i) {
      if (const float strength = strength_of(parts[i]); strength > weakest_) keep({first + i, strength});
    }
  }

  void append_to(std::vector<NamedReason>& reasons, const Judgement& judgement,
                 const Extraction& extraction) const {
    for (const Kept& kept : kept_) {
      reasons.push_back({printable(extraction.name(kept.feature)), judgement.parts[kept.feature]});
    }
  }

 private:
  struct Kept {
    std::size_t feature;
    float strength;
  };

  void keep(Kept feature) {
    kept_.reserve(count_);
    if (kept_.size() == count_) kept_.pop_back();
    kept_.insert(std::ranges::upper_bound(kept_, feature.strength, std::greater{}, &Kept::strength), feature);
    if (kept_.size() == count_) weakest_ = kept_.back().strength;
  }

  std::size_t count_;
  float weakest_ = 0;
  std::vector<Kept> kept_;
};

// Features of one topic that lie side by side, as nearly all do.
struct Run {
  Topic topic;
  std::size_t first;
  std::span<const float> parts;
};

std::vector<Run> runs_of(std::span<const float> parts, const Extraction& extraction) {
  std::vector<Run> runs;
  for (std::size_t first = 0, end = 0; first < parts.size(); first = end) {
    const Topic topic = extraction.topic(first);
    while (end < parts.size() && extraction.topic(end) == topic) ++end;
    runs.push_back({topic, first, parts.subspan(first, end - first)});
  }
  return runs;
}

std::vector<std::pair<Topic, NamedReason>> named_adjustments(const Adjustment& adjustment) {
  std::vector<std::pair<Topic, NamedReason>> named;
  const auto add = [&](Topic topic, std::string_view name, double weight) {
    if (weight != 0) named.push_back({topic, {std::string(name), weight}});
  };
  add(Topic::sender, adjustment.reputation < 0 ? kProvenSender : kUnprovenSender, adjustment.reputation);
  add(Topic::own_history, kOwnLessons, adjustment.own_lessons);
  add(Topic::sender, kLoneReport, adjustment.lone_report);
  return named;
}

}  // namespace

std::vector<NamedReason> strongest_reasons(const Judgement& judgement, const Extraction& extraction,
                                           std::size_t count) {
  std::vector<NamedReason> reasons;
  for (auto& [topic, reason] : named_adjustments(judgement.adjustment)) reasons.push_back(std::move(reason));
  Strongest strongest(std::min(count, judgement.parts.size()));
  strongest.offer(0, judgement.parts, [](float part) { return std::abs(part); });
  strongest.append_to(reasons, judgement, extraction);
  return reasons;
}

std::vector<TopicTotal> topic_totals(const Judgement& judgement, const Extraction& extraction, double score,
                                     std::vector<NamedReason> remarks) {
  std::vector<TopicTotal> totals(kTopicCount);
  const auto total_of = [&](Topic topic) -> TopicTotal& { return totals[static_cast<std::size_t>(topic)]; };
  const auto adjustments = named_adjustments(judgement.adjustment);
  for (const auto& [topic, reason] : adjustments) total_of(topic).weight += reason.weight;
  const std::vector<Run> runs = runs_of(judgement.parts, extraction);
  for (const Run& run : runs) total_of(run.topic).weight += sum_of(run.parts, std::identity());
  total_of(Topic::baseline).weight = judgement.baseline;
  total_of(Topic::rules).weight = score - judgement.score;
  total_of(Topic::rules).examples = std::move(remarks);

  std::array<Strongest, kTopicCount> strongest;
  for (std::size_t i = 0; i < kTopicCount; ++i) {
    totals[i].topic = static_cast<Topic>(i);
    strongest.at(i) = Strongest(totals[i].topic == Topic::text ? kExamplesOfText : kExamplesOfOtherTopics);
  }
  for (const Run& run : runs) {
    const float sign = total_of(run.topic).weight < 0 ? -1 : 1;
    strongest.at(static_cast<std::size_t>(run.topic)).offer(run.first, run.parts, [=](float part) {
      return sign * part;
    });
  }
  for (const auto& [topic, reason] : adjustments) {
    if (reason.weight * total_of(topic).weight > 0) total_of(topic).examples.push_back(reason);
  }
  for (std::size_t i = 0; i < kTopicCount; ++i)
    strongest.at(i).append_to(totals[i].examples, judgement, extraction);
  std::erase_if(totals, [](const TopicTotal& total) { return total.weight == 0 && total.examples.empty(); });
  return totals;
}

std::vector<TopicTotal> rounded_totals(std::vector<TopicTotal> totals, double score) {
  if (totals.empty()) return totals;
  const auto hundredths = [](double value) { return std::round(100 * value); };
  TopicTotal& largest =
      *std::ranges::max_element(totals, {}, [](const TopicTotal& total) { return std::abs(total.weight); });
  double rest = hundredths(score);
  for (TopicTotal& total : totals) {
    if (&total == &largest) continue;
    rest -= hundredths(total.weight);
    total.weight = hundredths(total.weight) / 100;
  }
  largest.weight = rest / 100;
  std::erase_if(totals,
                [](const TopicTotal& total) { return total.weight == 0 && total.topic != Topic::rules; });
  return totals;
}

std::vector<NamedReason> examples_in(const std::vector<TopicTotal>& totals) {
  std::vector<NamedReason> examples;
  for (const TopicTotal& total : totals)
    examples.insert(examples.end(), total.examples.begin(), total.examples.end());
  std::ranges::stable_sort(examples, std::greater{},
                           [](const NamedReason& reason) { return std::abs(reason.weight); });
  return examples;
}

}  // namespace thresher
