#include "core/classify/reliability.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace thresher {
namespace {

// What is known of one user's labels of one kind.
struct Estimate {
  TrackRecord earlier;
  TrackRecord with_batch;
  double error_rate = 0;
};

// New kinds of good mail reach a young model as kept mail or from the admin, and must not be taken for
// mistakes.
double sharpness_for(const Lesson& lesson, const Summary& summary, const Tuning& tuning) {
  if (!lesson.user.empty() && lesson.manner != Manner::kept) return tuning.reliability.sharpness;
  return tuning.reliability.sharpness /
         (1 + tuning.reliability.ham_for_half_evidence / std::max(summary.counted.ham, 1U));
}

}  // namespace

void mark_bulk_decisions(std::span<Lesson> lessons, const Tuning& tuning) {
  std::map<UserAct, std::size_t> sizes;
  for (const Lesson& lesson : lessons) ++sizes[user_act_of(lesson)];
  for (Lesson& lesson : lessons) {
    if (lesson.manner == Manner::singly && sizes[user_act_of(lesson)] > tuning.reliability.most_at_once) {
      lesson.manner = Manner::in_bulk;
    }
  }
}

void estimate_doubts(std::span<NoisyLabel> labels, const Summary& summary, const TrackRecords& records,
                     const Tuning& tuning) {
  std::map<UserAct, Estimate> estimates;
  std::vector<std::pair<NoisyLabel*, Estimate*>> with_sources;
  for (NoisyLabel& noisy : labels) {
    const auto [found, is_new] = estimates.try_emplace(user_act_of(*noisy.lesson));
    if (const auto record = records.find(found->first); is_new && record != records.end()) {
      found->second.earlier = record->second;
    }
    with_sources.emplace_back(&noisy, &found->second);
  }

  for (int iteration = 0; iteration < tuning.reliability.iterations; ++iteration) {
    Calibration line = summary.calibration(Classifier::perceptron);
    for (const NoisyLabel& noisy : labels) {
      if (!noisy.is_copy && !noisy.on_probation) line.record(noisy.raw, noisy.chance_of_spam());
    }
    line.fit(tuning);

    for (auto& [source, estimate] : estimates) estimate.with_batch = estimate.earlier;
    for (const auto& [noisy, estimate] : with_sources) {
      estimate->with_batch.add({Standing::shared, in_percent(noisy->doubt)});
    }
    for (auto& [source, estimate] : estimates) estimate.error_rate = estimate.with_batch.error_rate(tuning);

    for (const auto& [noisy, estimate] : with_sources) {
      const double rate = estimate->error_rate;
      const double support = sharpness_for(*noisy->lesson, summary, tuning) * sign_of(noisy->lesson->label) *
                             line.score(noisy->raw);
      noisy->doubt = probability_of(std::log(rate / (1 - rate)) - support);
      noisy->on_probation = false;
      // The model's worst mistakes look just like wrong lessons. Only the user's record tells them apart.
      const bool is_trusted =
          noisy->lesson->manner == Manner::singly && rate < tuning.reliability.trusted_error_rate;
      noisy->believed = noisy->lesson->user.empty() || is_trusted || noisy->doubt < 0.5;
    }
  }
}

}  // namespace thresher
