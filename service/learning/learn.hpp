#pragma once

#include "core/parts.hpp"
#include "core/scan_id.hpp"
#include "service/scanning/scan.hpp"
#include "storage/tables/lessons.hpp"

namespace thresher {

/// How many lessons go into one transaction of a long job. Others get to write in between.
inline constexpr std::size_t kLessonsPerTransaction = 4096;

/// Up to this many lessons, a model that is due to be rebuilt is rebuilt by the transaction that makes it
/// due. That takes under a second. A larger one is left to the daemon.
inline constexpr std::size_t kMostLessonsRebuiltAtOnce = 8192;

struct LessonCounts {
  std::size_t learnt = 0;
  std::size_t relabelled = 0;
  std::size_t known = 0;  ///< Already learnt with this label: nothing changed.
  std::size_t forgotten = 0;
  /// The users whose own lessons about these messages contradict the admin's. Only `label_as_taught` tells.
  std::set<std::string> overridden_for;

  LessonCounts& operator+=(const LessonCounts& other);
};

/// An empty `user` is the admin.
Lesson lesson_from(const TokenizedMessage& reading, HashKey key, Label label, std::string user, Time time);

/// Makes the stored lessons say what `wanted` says, removes `unwanted`, and changes the model to match.
/// Of several wanted lessons for one user and message, the last counts. Repeating a call changes nothing.
/// `key` is the one that the digests and features were made with. The caller commits.
LessonCounts apply_lessons(Transaction& transaction, HashKey key, std::vector<Lesson> wanted,
                           std::span<const LessonKey> unwanted = {});

/// Like `apply_lessons`, but a large batch for a large model is only stored.
/// The caller then ends with `learn_waiting_lessons`.
LessonCounts import_lessons(Transaction& transaction, HashKey key, std::vector<Lesson> wanted);

/// Like `apply_lessons`, but for taking lessons back: `earlier` keep their manner, and the model is rebuilt,
/// or left due to be if it is large.
void restore_lessons(Transaction& transaction, std::vector<Lesson> earlier,
                     std::span<const LessonKey> unwanted);

/// Forgets any number of lessons, in several transactions if need be. `apply` is `apply_lessons`, or its twin
/// for categories.
LessonCounts forget_in_parts(Store& store, HashKey key, std::span<const LessonKey> unwanted, auto apply) {
  LessonCounts counts;
  for (const auto part : in_parts(unwanted, kLessonsPerTransaction)) {
    auto transaction = store.write();
    counts += apply(transaction, key, {}, part);
    transaction.commit();
  }
  return counts;
}

/// Does that for lessons of spam and ham, and settles the labels of their messages in history.
LessonCounts forget_lessons(Store& store, HashKey key, std::span<const LessonKey> unwanted);

using MessageLabels = std::map<Digest, std::optional<Label>>;

/// Has an item for each of these messages that history holds.
MessageLabels history_labels(Transaction& transaction, std::span<const Digest> digests);
/// Labels every scan of each message.
void label_messages(Transaction& transaction, const MessageLabels& labels);
/// The same after lessons have gone: a label that no lesson backs gives way as `label_left_by` says.
void settle_labels(Transaction& transaction, MessageLabels labels);

/// Labels the messages of lessons that are about to be applied, and notes their corrections. Returns the
/// users for whom their own lesson will then override the admin's. If a user teaches, that can only be this
/// user.
std::set<std::string> label_as_taught(Transaction& transaction, std::span<const Lesson> lessons);

/// Applies what a person has just decided, labels history, and notes how to undo both. `step` is as in
/// `UndoRecord`.
LessonCounts learn_decisions(Transaction& transaction, HashKey key, std::vector<Lesson> lessons,
                             std::int64_t step = 0);

/// Does that for scanned messages, from the features in their history records.
LessonCounts learn_scans(Transaction& transaction, std::vector<ScanRecord> scans, Label label,
                         const std::string& user, Time time, std::int64_t step = 0);

/// The one scan with this id or queue id. Throws if there is none, or the queue id was reused.
ScanRecord require_scan(Transaction& transaction, const std::string& id);

}  // namespace thresher
