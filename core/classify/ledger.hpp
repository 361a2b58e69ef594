#pragma once

#include <span>
#include <vector>

#include "core/classify/evidence.hpp"
#include "core/classify/learner.hpp"
#include "core/classify/workspace.hpp"

namespace thresher {

/// How far a lesson reaches. Only a user's spam can fall short of `shared`.
enum class Standing {
  shared,
  withheld,  ///< Counts for its user alone, because too many of their lessons were disputed.
  disputed,  ///< Counts for its user alone, because to everyone else it looks like good mail.
};

Standing standing_of(const Example& lesson);
void set_standing(Example& lesson, Standing standing);

/// A lesson and the slots of its features.
struct Posting {
  const Example* lesson = nullptr;
  Slots slots;
};

/// The model while `learn` changes it: keeps the counts, the totals and users' records in step.
class Ledger {
 public:
  enum class Weights { keep, unlearn };

  Ledger(const EntrySource& source, const Summary& before) : summary(before), source_(source) {}

  /// Reserves all that counting the lessons can touch. Call `fetch` before using them.
  std::vector<Posting> open(std::span<const Example> lessons);
  void fetch() { workspace.fetch(source_); }

  void count(const Posting& posting);
  /// Adds to the shared model a lesson that was counted as withheld, or with a `step` of -1 takes it out
  /// again.
  void share(const Posting& posting, int step);
  /// Makes a shared spam lesson count as withheld, and unlearns it.
  void unshare(const Posting& posting);
  /// `Weights::unlearn` also takes away the lesson's share of the weights that lean its way.
  void uncount(const Posting& posting, Weights weights);

  /// Of a lesson whose features have been fetched. See `weigh` for `counted_as`.
  Evidence evidence_for(const Posting& posting, std::optional<Label> counted_as) const;
  /// The raw score of Bayes and the perceptron together.
  double raw_score(const Posting& posting, const Evidence& evidence);
  /// An entry that has been fetched.
  Entry& entry(FeatureId id);

  Summary summary;
  Workspace workspace;

 private:
  Slots counted_slots(const Posting& posting);
  void lower_counts(const Slots& slots, Label label, Weights weights);

  const EntrySource& source_;
};

}  // namespace thresher
