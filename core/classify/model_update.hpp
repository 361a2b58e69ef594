#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/classify/entry_cache.hpp"
#include "core/classify/evidence.hpp"
#include "core/classify/track_record.hpp"
#include "core/for_each.hpp"

namespace thresher {

/// The model as a change finds it.
struct ModelState {
  const EntrySource& entries;
  Summary summary;
  TrackRecords records;  ///< At least those of the sources whose lessons come or go.
  ForEachIndex for_each = in_sequence;
};

struct ModelChange {
  EntryChanges changes;
  Summary summary;
  TrackRecords records;  ///< The new values of those that the change was given, and any new ones.
};

/// A lesson and the slots of its features.
struct IndexedLesson {
  const Lesson* lesson = nullptr;
  Slots slots;
};

/// The ids whose count a stored lesson raises by one. Counts are exactly the sum of these.
std::vector<FeatureId> counted_ids(const Lesson& lesson);

/// The model while it is being changed: keeps the counts, the totals and the track records in step.
class ModelUpdate {
 public:
  enum class Weights { keep, unlearn };

  explicit ModelUpdate(ModelState before)
      : summary(before.summary),
        records(std::move(before.records)),
        for_each(before.for_each),
        source_(before.entries) {}

  /// Reserves all that the lessons can touch. Call `fetch` before using the result.
  std::vector<IndexedLesson> index(std::span<const Lesson> lessons);
  void fetch() { cache.fetch(source_); }

  /// Adds the lesson's features to the shared counts, or with a `step` of -1 takes them off.
  void count_features(const IndexedLesson& indexed, int step);
  /// Adds all that belongs to an appraised lesson but the counts of its features. `score` is what the shared
  /// model gave it before it was learnt.
  void enter(const Lesson& lesson, double score, const Tuning& tuning);
  /// Takes off all that belongs to a stored lesson. `Weights::unlearn` includes its share of the weights that
  /// lean its way.
  void remove(const IndexedLesson& indexed, Weights weights);

  /// See `weigh` for `counted_as`.
  Evidence evidence_for(const IndexedLesson& indexed, std::optional<Label> counted_as,
                        const Tuning& tuning = kTuning) const;

  /// Call it last.
  ModelChange finish() { return {cache.take_changes(), summary, std::move(records)}; }

  Summary summary;
  TrackRecords records;
  ForEachIndex for_each;
  EntryCache cache;

 private:
  Entry& entry(FeatureId id) { return cache.at(cache.reserve({&id, 1}).front()); }

  const EntrySource& source_;
};

/// The summary once these lessons are stored and those are gone. What the model has learnt is left as it was.
Summary with_lessons(Summary summary, std::span<const Lesson> added, std::span<const Lesson> removed);

}  // namespace thresher
