#pragma once

#include <map>
#include <span>
#include <vector>

#include "core/classify/learner.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

/// Builds a model in memory from nothing. Given the same lessons in the order of their digests, it builds the
/// same model, however and whenever they first came.
class Rebuild {
 public:
  explicit Rebuild(ForEachIndex for_each, const Tuning& tuning = kTuning);

  /// Learns numbered lessons, and writes their new appraisals into them.
  void add(std::span<Lesson> lessons);
  /// Unlearns lessons that were added, whatever appraisals they now hold.
  void remove(std::span<Lesson> lessons);
  /// Call it once the lessons of one moment are all added. Those that come or go later count as changes.
  void settle() { summary_.changes = {}; }

  const FeatureTable& table() const { return table_; }
  const Summary& summary() const { return summary_; }
  const TrackRecords& track_records() const { return track_records_; }
  SenderRecords senders() const;
  const std::map<LessonNumber, Appraisal>& appraisals() const { return appraisals_; }

 private:
  std::vector<SenderVote> apply(std::span<Lesson> added, std::span<const Lesson> removed);

  ForEachIndex for_each_;
  const Tuning& tuning_;
  FeatureTable table_;
  Summary summary_;
  TrackRecords track_records_;
  std::map<LessonNumber, Appraisal> appraisals_;
  std::map<LessonNumber, SenderVote> votes_;
};

}  // namespace thresher
