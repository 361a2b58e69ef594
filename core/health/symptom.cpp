#include "core/health/symptom.hpp"
#include "core/text/percent.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace thresher {
namespace {

// A site has had its chance to start after this much mail and time. Kept mail takes a week to teach.
constexpr std::int64_t kMailToStart = 500;
constexpr std::chrono::days kTimeToStart{10};
constexpr std::chrono::days kTimeToStartWithoutFeedback{3};
// Marking has worked once it has caught this many. The test messages of `doctor` alone stay below it.
constexpr std::int64_t kCaughtOnceStarted = 50;

// The model's estimate is near zero below this. On users' lessons a healthy one can be as low as 20%.
constexpr double kLeastEstimate = 0.05;
// A sound model marks nearly all of the spam that it has learnt.
constexpr double kLeastRecall = 0.6;
// Fewer doubted lessons than this may well be corrections of the model's own mistakes.
constexpr std::int64_t kDoubtedForAlarm = 30;

// Recent traffic is the fewest hours that hold this much known spam.
constexpr std::int64_t kSpamForEvidence = 20;
constexpr std::chrono::days kLongestRecentPeriod{14};
// How many times more misses than catches, and how many times fewer catches than usual, are a failure.
constexpr std::int64_t kFailureFactor = 4;

TrafficCounts total_traffic(const HourlyTraffic& hours) {
  TrafficCounts total;
  for (const auto& [hour, traffic] : hours) total.add(traffic);
  return total;
}

bool has_had_time_to_start(const MarkingSigns& signs) {
  return total_traffic(signs.traffic).scanned >= kMailToStart &&
         signs.now - signs.traffic.begin()->first >=
             (signs.has_feedback ? kTimeToStart : kTimeToStartWithoutFeedback);
}

bool is_mostly_missed(const TrafficCounts& traffic) {
  return traffic.missed >= kFailureFactor * traffic.caught;
}

std::optional<Symptom> symptom_of_model(const MarkingSigns& signs) {
  const bool has_marked = total_traffic(signs.traffic).caught >= kCaughtOnceStarted;
  const bool is_young = std::min(signs.lessons.ham, signs.lessons.spam) < kLessonsOfGrownModel;
  // A grown model is broken if it marks nothing, however little mail it has seen.
  const bool has_collapsed = has_marked || (!is_young && !is_held_back_by_threshold(signs));
  const auto failure = has_collapsed ? MarkingFailure::collapsed : MarkingFailure::never_started;
  const bool is_overdue = has_marked || has_had_time_to_start(signs);
  if (const std::string missing = missing_training({.totals = signs.lessons}); !missing.empty()) {
    if (!is_overdue) return std::nullopt;
    return Symptom{failure, "the model " + missing + " before it marks any mail"};
  }
  if (signs.is_importing) return std::nullopt;
  if (is_young && !is_overdue && !is_held_back_by_threshold(signs)) return std::nullopt;
  if (signs.recall < kLeastRecall) {
    return Symptom{failure, fmt::format("the model marks only {} of the very spam that it has learnt",
                                        format_percent(signs.recall))};
  }
  if (signs.estimate >= kLeastEstimate) return std::nullopt;
  return Symptom{failure, fmt::format("the model expects to mark only {} of spam like its lessons",
                                      format_percent(signs.estimate))};
}

// Spam that dries up leaves no misses, and a wave that is missed leaves the usual catch as it was.
std::optional<Symptom> symptom_of_traffic(const MarkingSigns& signs) {
  TrafficCounts recent;
  TrafficCounts before = total_traffic(signs.traffic);
  for (auto at = signs.traffic.rbegin(); at != signs.traffic.rend(); ++at) {
    const auto& [start, traffic] = *at;
    if (signs.now - start > kLongestRecentPeriod) break;
    recent.add(traffic);
    before.add(traffic, -1);
    if (recent.caught + recent.missed < kSpamForEvidence) continue;
    if (!is_mostly_missed(recent)) break;

    const std::string evidence = fmt::format("of the latest {} known spams, {} got through",
                                             recent.caught + recent.missed, recent.missed);
    if (before.caught < kCaughtOnceStarted || is_mostly_missed(before)) {
      const bool is_chronic = before.missed >= kSpamForEvidence && is_mostly_missed(before);
      if (!is_chronic || !has_had_time_to_start(signs)) break;
      return Symptom{MarkingFailure::never_started, evidence};
    }
    const std::int64_t usual = before.caught * (signs.now - start) / (start - signs.traffic.begin()->first);
    if (usual < kSpamForEvidence) continue;
    if (usual < kFailureFactor * recent.caught) break;
    return Symptom{MarkingFailure::collapsed, evidence};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Symptom> find_symptom(const MarkingSigns& signs) {
  if (auto symptom = symptom_of_model(signs)) return symptom;
  if (auto symptom = symptom_of_traffic(signs)) return symptom;
  const auto& suspects = signs.doubted_of_admin;
  if (!suspects || suspects->doubted < kDoubtedForAlarm) return std::nullopt;
  return Symptom{MarkingFailure::at_risk,
                 "the model has lately learnt many lessons that contradict the rest"};
}

bool is_held_back_by_threshold(const MarkingSigns& signs) {
  return signs.recall >= kLeastRecall &&
         signs.estimate_at_default >= 2 * std::max(signs.estimate, kLeastEstimate);
}

}  // namespace thresher
