#pragma once

#include <span>
#include <vector>

#include "core/classify/model_update.hpp"

namespace thresher {

/// Pruning leaves the shared model at least this many lessons of each label.
inline constexpr std::uint32_t kLessonsAlwaysKept = 50;

/// The indexes of the lessons to drop: `share` of each label, which is at most 1. Most are those that the
/// model would judge most surely without them.
std::vector<std::size_t> least_needed(const EntrySource& entries, const Summary& summary,
                                      std::span<const Lesson> lessons, double share);

struct Pruning {
  std::vector<bool> dropped;  ///< For each lesson.
  ModelChange change;
};

/// Drops the lessons, as far as enough remain. Their counts go, and with them the features that no other
/// lesson holds; what they taught the remaining weights stays.
Pruning drop_lessons(ModelState state, std::span<const Lesson> lessons);

}  // namespace thresher
