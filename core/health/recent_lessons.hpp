#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/classify/summary.hpp"
#include "core/time.hpp"

namespace thresher {

/// Older lessons are not suspected.
inline constexpr std::chrono::days kBlamePeriod{14};

/// The lessons of one label that one teacher gave in one second.
struct LessonGroup {
  std::string user;  ///< Empty for the admin.
  Label label = Label::ham;
  Time time;
  std::int64_t lessons = 0;
  std::int64_t counted = 0;  ///< Those whose features are counted, so neither copies nor lessons set aside.
  std::int64_t doubted = 0;  ///< Those of the counted that are more likely wrong than right.
};

/// Oldest first.
using LessonGroups = std::vector<LessonGroup>;

/// All that one teacher has taught since some time, with the labels that `totals` has.
struct SuspectLessons {
  std::string user;  ///< Empty for the admin.
  Time since;
  Totals totals;
  std::int64_t doubted = 0;
};

/// The admin's latest lessons, if many of them contradict the model.
std::optional<SuspectLessons> doubted_lessons_of_admin(const LessonGroups& of_admin);

/// One user's decisions in bulk, if they are a large part of the label's `lessons`, and far more than any
/// other user's. A user who is nearly the only teacher of the label is not suspected.
std::optional<SuspectLessons> outsized_bulk(const LessonGroups& in_bulk, const Totals& lessons);

/// The command that forgets them, and no lessons of another label or of categories.
std::string command_to_forget(const SuspectLessons& suspects, const std::string& program);

/// `--user` with this name, quoted for a shell.
std::string user_option(const std::string& user);

}  // namespace thresher
