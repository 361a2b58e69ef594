#pragma once

#include <span>

#include "core/classify/summary.hpp"
#include "core/classify/track_record.hpp"

namespace thresher {

/// Marks new lessons as `in_bulk` if one user has given more than `most_at_once` of one kind.
void mark_bulk_decisions(std::span<Lesson> lessons, const Tuning& tuning = kTuning);

/// A lesson's label, and how far it is believed.
struct NoisyLabel {
  const Lesson* lesson = nullptr;
  double raw = 0;    ///< Its raw score from a model that was not trained on it.
  double doubt = 0;  ///< The chance that its label is wrong.
  bool believed = true;
  bool is_copy = false;       ///< Another believed lesson has the same text and label.
  bool on_probation = false;  ///< It has no say in the calibration until it has been weighed once.

  double chance_of_spam() const { return lesson->label == Label::spam ? 1 - doubt : doubt; }
};

/// Decides how far to believe the labels, by expectation maximisation: the calibration gives the evidence in
/// each raw score, that and its source's error rate give a label's doubt, and the doubts give the error rates
/// and the calibration. `records` and the calibration in `summary` are those of the earlier lessons. The
/// admin's labels can be doubted, but are always believed.
void estimate_doubts(std::span<NoisyLabel> labels, const Summary& summary, const TrackRecords& records,
                     const Tuning& tuning);

}  // namespace thresher
