#pragma once

#include "core/feedback/rules.hpp"
#include "service/categories/teach.hpp"
#include "service/feedback/report.hpp"
#include "service/learning/teaching.hpp"
#include "service/scanning/live_model.hpp"

namespace thresher {

/// A lesson from a user's folders that has yet to be checked against the stored lessons.
struct PendingLesson {
  Lesson lesson;
  RuleOutcome outcome;
  std::optional<ScanId> scan;  ///< What the message's X-Thresher header claims.
  std::vector<std::string> authors;
  bool is_listed = false;  ///< An entry of the lists decided its verdict.
};

std::vector<PendingLesson> pending_lessons(Teaching teaching, const RuleOutcome& outcome);

struct PendingLessons {
  std::vector<PendingLesson> labels;
  std::vector<CategoryLesson> categories;
};

/// Stores the lessons of one source.
class FeedbackWriter {
 public:
  FeedbackWriter(LiveModel& model, SourceStatus& status) : model_(model), status_(status) {}

  /// Learns the lessons in order, and commits them along with whatever else the transaction holds.
  /// The live model and the source's status show them when this returns.
  void commit(Transaction& transaction, HashKey key, PendingLessons pending);

 private:
  LiveModel& model_;
  SourceStatus& status_;
};

}  // namespace thresher
