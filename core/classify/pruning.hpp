#pragma once

#include <span>
#include <vector>

#include "core/classify/learner.hpp"

namespace thresher {

/// Pruning leaves the shared model at least this many lessons of each label.
inline constexpr std::uint32_t kLessonsAlwaysKept = 50;

struct Pruning {
  std::vector<bool> dropped;  ///< For each lesson.
  ModelChange change;
};

/// Drops the `oldest` first of `lessons`, and of the rest the `easiest` that the model needs least: those
/// it would judge most surely without them. Their counts go, and with them the features that no other
/// lesson holds; what they taught the remaining weights stays.
Pruning prune_lessons(const EntrySource& entries, const Summary& summary, std::span<const Example> lessons,
                      std::size_t oldest, std::size_t easiest);

}  // namespace thresher
