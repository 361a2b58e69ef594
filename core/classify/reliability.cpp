#include "core/classify/reliability.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace thresher {
namespace {

// What is known of one source of the claims.
struct Estimate {
  TrackRecord earlier;
  TrackRecord with_claims;
  double error_rate = 0;
};

// New kinds of good mail reach a young model as kept mail or from the admin, and must not be taken for
// mistakes.
double sharpness_for(const Lesson& lesson, const Summary& summary, const Tuning& tuning) {
  if (!lesson.user.empty() && lesson.manner != Manner::kept) return tuning.reliability.sharpness;
  return tuning.reliability.sharpness /
         (1 + tuning.reliability.ham_for_half / std::max(summary.counted.ham, 1U));
}

}  // namespace

void mark_bulk_decisions(std::span<Lesson> lessons, const Tuning& tuning) {
  std::map<LessonSource, std::size_t> sizes;
  for (const Lesson& lesson : lessons) ++sizes[source_of(lesson)];
  for (Lesson& lesson : lessons) {
    if (lesson.manner == Manner::singly && sizes[source_of(lesson)] > tuning.reliability.most_at_once) {
      lesson.manner = Manner::in_bulk;
    }
  }
}

void weigh_claims(std::span<Claim> claims, const Summary& summary, const TrackRecords& records,
                  const Tuning& tuning) {
  std::map<LessonSource, Estimate> estimates;
  std::vector<std::pair<Claim*, Estimate*>> with_sources;
  for (Claim& claim : claims) {
    const auto [found, is_new] = estimates.try_emplace(source_of(*claim.lesson));
    if (const auto record = records.find(found->first); is_new && record != records.end()) {
      found->second.earlier = record->second;
    }
    with_sources.emplace_back(&claim, &found->second);
  }

  for (int iteration = 0; iteration < tuning.reliability.iterations; ++iteration) {
    Calibration line = summary.calibration(Classifier::perceptron);
    for (const Claim& claim : claims) {
      if (!claim.is_copy && !claim.on_probation) line.record(claim.raw, claim.chance_of_spam());
    }
    line.fit(tuning);

    for (auto& [source, estimate] : estimates) estimate.with_claims = estimate.earlier;
    for (const auto& [claim, estimate] : with_sources) {
      estimate->with_claims.add({Standing::shared, in_percent(claim->doubt)});
    }
    for (auto& [source, estimate] : estimates) estimate.error_rate = estimate.with_claims.error_rate(tuning);

    for (const auto& [claim, estimate] : with_sources) {
      const double rate = estimate->error_rate;
      const double support = sharpness_for(*claim->lesson, summary, tuning) * sign_of(claim->lesson->label) *
                             line.score(claim->raw);
      claim->doubt = probability_of(std::log(rate / (1 - rate)) - support);
      claim->on_probation = false;
      // The model's worst mistakes look just like wrong lessons. Only the user's record tells them apart.
      const bool is_trusted =
          claim->lesson->manner == Manner::singly && rate < tuning.reliability.trusted_error_rate;
      claim->believed = claim->lesson->user.empty() || is_trusted || claim->doubt < 0.5;
    }
  }
}

}  // namespace thresher
