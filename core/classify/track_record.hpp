#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/classify/lesson.hpp"
#include "core/classify/tuning.hpp"

namespace thresher {

/// One user's acts of one kind. Reliability is measured for each: a user who junks with care may still keep
/// everything that they read.
struct UserAct {
  std::string user;  ///< Empty for the admin.
  Act act = Act::junked;

  auto operator<=>(const UserAct&) const = default;
};

inline UserAct user_act_of(const Lesson& lesson) {
  return {lesson.user, lesson.act()};
}

/// The sums over the learnt lessons of one `UserAct`.
struct TrackRecord {
  std::int64_t lessons = 0;
  std::int64_t set_aside = 0;  ///< Those that count for their user alone.
  std::int64_t doubt = 0;      ///< In percent: 100 is one lesson that is surely wrong.

  /// Adds a lesson, or with a `step` of -1 takes it off.
  void add(const Appraisal& appraisal, int step = 1) {
    if (appraisal.standing == Standing::waiting) return;
    lessons += step;
    if (appraisal.standing == Standing::set_aside) set_aside += step;
    doubt += step * appraisal.doubt;
  }

  /// The estimated share of wrong lessons, which starts out low for a new user.
  double error_rate(const Tuning& tuning = kTuning) const {
    const double prior_lessons = tuning.reliability.prior_lessons;
    return (static_cast<double>(doubt) / 100 + prior_lessons * tuning.reliability.prior_error_rate) /
           (static_cast<double>(lessons) + prior_lessons);
  }

  bool operator==(const TrackRecord&) const = default;
};

using TrackRecords = std::map<UserAct, TrackRecord>;

}  // namespace thresher
