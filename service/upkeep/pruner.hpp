#pragma once

#include <vector>

#include "storage/tables/lessons.hpp"

namespace thresher {

/// Thins out the lessons, a transaction at a time. It closes the gaps between them, chooses among them all,
/// drops the chosen, and begins again. Gaps come first, so that no lesson goes for the space that an
/// interrupted sweep has yet to free. Only for the holder of the maintenance claim.
class Pruner {
 public:
  /// `share` is how much of the space should go. Returns false once nothing more can.
  bool step(Transaction& transaction, double share);
  /// How many lessons have gone, in all sweeps.
  std::size_t dropped() const { return dropped_; }

 private:
  enum class Stage { none, repacking, choosing, dropping };

  bool begin_next_stage(Transaction& transaction, double share);
  void choose(Transaction& transaction, std::span<const Lesson> lessons);
  void drop(Transaction& transaction, std::vector<Lesson> lessons);

  Stage stage_ = Stage::none;
  std::vector<LessonNumber> ahead_;  ///< In this stage. The oldest is last.
  std::vector<LessonNumber> chosen_;
  double share_ = 0;
  std::size_t dropped_ = 0;
  std::size_t dropped_earlier_ = 0;  ///< Before this sweep.
};

}  // namespace thresher
