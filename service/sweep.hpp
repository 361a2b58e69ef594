#pragma once

#include <vector>

#include "storage/tables/lessons.hpp"

namespace thresher {

/// Thins out the lessons in sweeps, a transaction at a time. A sweep chooses among all lessons, drops the
/// chosen, and closes the gaps that they leave. Only for the holder of the maintenance claim.
class Sweep {
 public:
  /// `share` is how much of the space should go. Returns false once nothing more can.
  bool step(Transaction& transaction, double share);
  /// How many lessons have gone, in all sweeps.
  std::size_t dropped() const { return dropped_; }

 private:
  void begin(Transaction& transaction, double share);
  void choose(Transaction& transaction, std::vector<Lesson> lessons);
  void drop(Transaction& transaction, std::vector<Lesson> lessons);

  // What is left to do, in this order. In each the oldest is last.
  std::vector<LessonNumber> to_weigh_;
  std::vector<LessonNumber> to_drop_;
  std::vector<LessonNumber> to_repack_;
  double share_ = 0;
  std::size_t oldest_ = 0;  ///< How many are still to be chosen for their age.
  std::size_t dropped_ = 0;
  std::size_t dropped_earlier_ = 0;  ///< Before this sweep.
};

}  // namespace thresher
