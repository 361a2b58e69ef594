#include "core/classify/learner.hpp"

#include "core/classify/batch_trainer.hpp"

namespace thresher {

Learning learn(ModelState model, std::span<Lesson> added, std::span<const Lesson> removed,
               const Tuning& tuning) {
  ModelUpdate update(std::move(model), added, removed);
  for (const IndexedLesson& lesson : update.leaving) update.remove(lesson, Unlearning::counts_and_weights);
  update.summary = with_lessons(update.summary, added, {});
  const auto trained = train_batch(update, tuning);

  std::vector<SenderVote> votes;
  votes.reserve(added.size());
  for (std::size_t i = 0; i < added.size(); ++i) {
    added[i].appraisal = trained[i].appraisal;
    update.track_records[source_of(added[i])].add(added[i].appraisal);
    update.senders.add(votes.emplace_back(sender_vote(added[i], trained[i].score)), tuning);
  }
  return {update.finish(), std::move(votes)};
}

}  // namespace thresher
