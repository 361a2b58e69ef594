#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/classify/summary.hpp"
#include "core/health/recent_lessons.hpp"
#include "core/health/traffic.hpp"

namespace thresher {

/// The signs of health go back this far.
inline constexpr std::chrono::days kTrafficPeriod{45};

/// With fewer lessons of either label, a model that marks nothing may just be young.
inline constexpr std::uint32_t kLessonsOfGrownModel = 30;

/// What shows whether spam is being marked.
struct MarkingSigns {
  Time now;
  HourlyTraffic traffic;
  Totals lessons;
  /// `Summary::share_of_spam_marked`, at the site's thresholds and at the default ones.
  double estimate = 0;
  double estimate_at_default = 0;
  /// The share of a sample of its spam lessons that the model marks as it stands, at a threshold no higher
  /// than the default. It falls as soon as wrong lessons have moved the weights; the estimate follows only
  /// after a rebuild.
  double recall = 1;
  bool is_importing = false;  ///< Lessons wait for a rebuild, so the shares above are out of date.
  bool has_feedback = false;
  std::optional<SuspectLessons> doubted_of_admin;  ///< Within `kBlamePeriod`.
};

enum class MarkingFailure {
  never_started,
  collapsed,
  at_risk,  ///< The model has learnt many lessons that contradict it, and cannot tell what they have cost.
};

struct Symptom {
  MarkingFailure failure = MarkingFailure::collapsed;
  std::string evidence;  ///< A clause, such as "the model needs 4 more ham before it marks any mail".
};

/// Nothing for a healthy site, or one that is too young or too quiet to tell.
std::optional<Symptom> find_symptom(const MarkingSigns& signs);

/// Whether the model would mark far more at the default thresholds.
bool is_held_back_by_threshold(const MarkingSigns& signs);

constexpr std::string_view name_of(MarkingFailure failure) {
  if (failure == MarkingFailure::at_risk) return "at_risk";
  return failure == MarkingFailure::collapsed ? "collapsed" : "never_started";
}

/// The words that follow "Marking".
constexpr std::string_view predicate_of(MarkingFailure failure) {
  if (failure == MarkingFailure::at_risk) return "is at risk";
  return failure == MarkingFailure::collapsed ? "has collapsed" : "has not started";
}

}  // namespace thresher
