#pragma once

#include <vector>

#include "core/classify/track_record.hpp"
#include "core/health/symptom.hpp"

namespace thresher {

/// Older lessons of the admin's are not blamed.
inline constexpr std::chrono::days kBlamePeriod{14};

/// What may explain a symptom.
struct Circumstances {
  TrackRecords records;
  std::map<Time, Totals> admins_lessons;  ///< Those of `kBlamePeriod`, by the second.
  bool lacks_junk_folder = false;         ///< Mailboxes are followed, and none has a folder known as Junk.
  Duration kept_for{};
  std::string program = "thresher";  ///< With the options that select this installation.
  std::string config_file;
};

enum class MarkingCause {
  no_feedback,
  no_junk_folder,
  no_kept_mail,
  few_lessons,
  threshold,
  admin,
  user,
  unknown
};

struct MarkingProblem {
  MarkingFailure failure = MarkingFailure::collapsed;
  MarkingCause cause = MarkingCause::unknown;
  /// Whole sentences: the symptom, then its likely cause. It may name a user.
  std::string text;
  /// Lines for a shell. What takes an editor is a comment.
  std::vector<std::string> fix;
};

MarkingProblem diagnose(const Symptom& symptom, const MarkingSigns& signs,
                        const Circumstances& circumstances);

std::string_view name_of(MarkingCause cause);

}  // namespace thresher
