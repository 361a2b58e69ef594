#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/classify/evidence.hpp"
#include "core/classify/senders.hpp"
#include "core/classify/slot_index.hpp"
#include "core/classify/track_record.hpp"
#include "core/for_each.hpp"

namespace thresher {

/// The model as a change finds it. It needs only the records of the users and senders whose lessons come or
/// go.
struct ModelState {
  const EntrySource& entries;
  Summary summary;
  TrackRecords track_records;
  SenderRecords senders;
  ForEachIndex for_each = in_sequence;
};

/// The new values of what a change has touched.
struct ModelChange {
  EntryChanges entries;
  Summary summary;
  TrackRecords track_records;
  SenderRecords senders;
};

/// A lesson, and where in `ModelUpdate::entries` its features are.
struct IndexedLesson {
  const Lesson* lesson = nullptr;
  Slots slots;
};

/// The model while it is being changed: keeps the counts, the totals and the records in step.
class ModelUpdate {
 public:
  /// Looks up the features of all these lessons at once. The lessons must outlive it.
  ModelUpdate(ModelState before, std::span<const Lesson> added, std::span<const Lesson> removed);

  /// Adds the lesson's features to the shared counts, or with a `step` of -1 takes them off.
  void count_features(const IndexedLesson& indexed, int step);
  /// Takes off all that belongs to a stored lesson.
  void remove(const IndexedLesson& indexed, Unlearning unlearning);

  /// See `weigh` for `counted_as`.
  Evidence evidence_for(const IndexedLesson& indexed, std::optional<Label> counted_as,
                        const Tuning& tuning = kTuning) const;

  /// Call it last.
  ModelChange finish();

  std::vector<IndexedLesson> arriving;
  std::vector<IndexedLesson> leaving;
  std::vector<Entry> entries;  ///< Working copies, by slot.
  Summary summary;
  TrackRecords track_records;
  SenderRecords senders;
  ForEachIndex for_each;

 private:
  std::vector<SlotIndex::Cell> slots_by_id_;
  std::vector<Entry> originals_;  ///< In the same order.
};

/// The summary once these lessons are stored and those are gone. What the model has learnt is left as it was.
Summary with_lessons(Summary summary, std::span<const Lesson> added, std::span<const Lesson> removed);

}  // namespace thresher
