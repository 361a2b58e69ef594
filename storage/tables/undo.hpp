#pragma once

#include <map>
#include <optional>

#include "storage/tables/lessons.hpp"

// What it takes to undo a lesson, and then those that it replaced. The records last as long as their lesson.
namespace thresher {

inline constexpr std::size_t kMostUndoRecordsOfLesson = 10;

struct UndoRecord {
  LessonNumber given_as = 0;  ///< The lesson's number when it was given. Restoring it gives it a new one.
  /// Zero, or the same for all lessons that one labelling of a campaign gave. Later ones have higher steps.
  std::int64_t step = 0;
  std::optional<Label> history_label;  ///< What the message's scans had before.
  std::optional<Lesson> replaced;      ///< Only its label, manner, time and features are kept.
};

/// For each present lesson, the records of the decisions that led to it, oldest first.
using UndoRecords = std::map<LessonNumber, std::vector<UndoRecord>>;

void insert_undo_records(Transaction& transaction, const UndoRecords& records);
/// Those that are stored.
UndoRecords find_undo_records(Transaction& transaction, std::span<const LessonNumber> numbers);
void delete_undo_records(Transaction& transaction, std::span<const Lesson> lessons);
std::int64_t next_undo_step(Transaction& transaction);

}  // namespace thresher
