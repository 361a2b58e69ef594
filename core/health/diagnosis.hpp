#pragma once

#include <vector>

#include "core/classify/track_record.hpp"
#include "core/health/symptom.hpp"

namespace thresher {

/// What may explain a symptom.
struct Circumstances {
  TrackRecords records;
  LessonGroups in_bulk;            ///< What users decided in bulk within `kBlamePeriod`.
  LessonGroups of_admin;           ///< The admin's lessons of that period.
  bool has_changed = false;        ///< Lessons have come or gone since the model was rebuilt.
  bool fills_budget = false;       ///< The database is as large as pruning leaves it.
  bool lacks_junk_folder = false;  ///< Mailboxes are followed, and none has a folder known as Junk.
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
  size_budget,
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
