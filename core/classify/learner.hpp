#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "core/classify/summary.hpp"
#include "core/classify/verdict.hpp"
#include "core/model/feature_table.hpp"

namespace thresher {

/// A lesson as the learner sees it.
struct Example {
  std::string user;  ///< Canonical. Empty for the admin.
  Label label = Label::ham;
  Features features;
  /// Whether it counts for its user alone. Written by `learn`, stored with the lesson.
  std::string note;
};

/// The lessons learnt before, to rehearse along with new ones. Holds none that is being added or removed.
class LessonPool {
 public:
  virtual ~LessonPool() = default;
  /// Up to `count` distinct lessons with this label, the same for the same seed.
  virtual std::vector<Example> sample(Label label, std::size_t count, std::uint64_t seed) = 0;
};

struct ModelChange {
  EntryChanges changes;
  Summary summary;
};

/// Unlearns `removed` and learns `added`. A relabelled lesson is in both.
/// Looks up entries once. The result depends only on the arguments.
ModelChange learn(const EntrySource& entries, const Summary& summary, std::span<Example> added,
                  std::span<const Example> removed, LessonPool& pool);

/// Users' spam that came early was vetted against little ham, or none. True each time the ham has doubled,
/// until there is plenty.
bool is_audit_due(const Summary& before, const Summary& after);

/// Vets stored lessons of users' spam again, and takes those that fail out of the shared model by changing
/// their notes.
ModelChange audit(const EntrySource& entries, const Summary& summary, std::span<Example> claims);

/// The part of `learn` that depends on the order of lessons: a user's latest word on a sender weighs most.
/// Whoever learns lessons in another order can repeat it, oldest first and from weights of zero.
void revise_opinion(const Example& lesson, const std::function<float&(FeatureId)>& weight_of);

/// The ids whose count a stored lesson raises by one. Counts are exactly the sum of these.
std::vector<FeatureId> counted_ids(const Example& lesson);

}  // namespace thresher
