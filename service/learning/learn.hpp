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

/// Does that for lessons of spam and ham. The scans of a message that has
/// no lesson left lose their label.
LessonCounts forget_lessons(Store& store, HashKey key, std::span<const LessonKey> unwanted);

/// Notes in history what a person says that these scans were.
/// Scans that history no longer holds are passed over.
void label_scans(Transaction& transaction, std::span<const ScanId> ids, std::optional<Label> label);

/// Learns scanned messages from the features in their history records, and labels those records.
LessonCounts learn_scans(Transaction& transaction, std::vector<ScanRecord> scans, Label label,
                         const std::string& user, Time time);

/// The one scan with this id or queue id. Throws if there is none, or the queue id was reused.
ScanRecord require_scan(Transaction& transaction, const std::string& id);

}  // namespace thresher
