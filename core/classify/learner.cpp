#include "core/classify/learner.hpp"

#include "core/classify/batch_trainer.hpp"

namespace thresher {

Learning learn(ModelState model, std::span<Lesson> added, std::span<const Lesson> removed,
               const Tuning& tuning) {
  ModelUpdate update(std::move(model));
  const auto arriving = update.index(added);
  const auto leaving = update.index(removed);
  update.fetch();

  for (const IndexedLesson& lesson : leaving) update.remove(lesson, ModelUpdate::Weights::unlearn);
  update.summary = with_lessons(update.summary, added, {});
  const auto trained = train_batch(update, arriving, tuning);

  std::vector<double> scores;
  scores.reserve(added.size());
  for (std::size_t i = 0; i < added.size(); ++i) {
    added[i].appraisal = trained[i].appraisal;
    update.enter(added[i], scores.emplace_back(trained[i].score), tuning);
  }
  return {update.finish(), std::move(scores)};
}

}  // namespace thresher
