#pragma once

#include <map>
#include <optional>

#include "service/learning/learn.hpp"

namespace thresher {

template <class Kind>
struct LessonPlan {
  std::vector<Kind> added;
  std::vector<Kind> removed;  ///< A relabelled lesson is in both.
  LessonCounts counts;

  bool changes_nothing() const { return added.empty() && removed.empty(); }
};

/// What to add and remove so that the stored lessons say what `wanted` says and `unwanted` are gone. Of
/// several wanted lessons with one key, the last counts. A kind of lesson has `key_of` and `teach_alike`.
template <class Kind>
LessonPlan<Kind> plan_lessons(Transaction& transaction,
                              std::vector<Kind> (*find_stored)(Transaction&, std::span<const LessonKey>),
                              std::vector<Kind> wanted, std::span<const LessonKey> unwanted) {
  // For each key, the index of its last lesson in `wanted`, or nothing if it is to be removed.
  std::map<LessonKey, std::optional<std::size_t>> requested;
  for (const LessonKey& lesson : unwanted) requested[lesson];
  for (std::size_t i = 0; i < wanted.size(); ++i) requested[key_of(wanted[i])] = i;

  std::vector<LessonKey> keys;
  std::vector<bool> is_new(wanted.size());
  for (const auto& [lesson, index] : requested) {
    keys.push_back(lesson);
    if (index) is_new[*index] = true;
  }

  LessonPlan<Kind> plan;
  for (Kind& stored : find_stored(transaction, keys)) {
    const auto index = requested.at(key_of(stored));
    if (index && teach_alike(wanted[*index], stored)) {
      is_new[*index] = false;
    } else {
      ++(index ? plan.counts.relabelled : plan.counts.forgotten);
      plan.removed.push_back(std::move(stored));
    }
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    if (is_new[i]) plan.added.push_back(std::move(wanted[i]));
  }
  plan.counts.learnt = plan.added.size() - plan.counts.relabelled;
  plan.counts.known = wanted.size() - plan.added.size();
  return plan;
}

}  // namespace thresher
