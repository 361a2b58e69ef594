#include "core/classify/rebuild.hpp"

#include <utility>

#include "core/parts.hpp"

namespace thresher {

Rebuild::Rebuild(ForEachIndex for_each, const Tuning& tuning) : for_each_(for_each), tuning_(tuning) {
  summary_.calibrations.fill(Calibration(tuning));
}

void Rebuild::add(std::span<Lesson> lessons) {
  for (const auto batch : in_parts(lessons, kLessonsPerBatch)) {
    Learning learning = learn({table_, summary_, std::move(records_), for_each_}, batch, {}, tuning_);
    apply(std::move(learning.change));
    for (std::size_t i = 0; i < batch.size(); ++i) {
      appraisals_[batch[i].number] = batch[i].appraisal;
      votes_[batch[i].number] = sender_vote(batch[i], learning.scores[i]);
    }
  }
}

void Rebuild::remove(std::span<Lesson> lessons) {
  for (Lesson& lesson : lessons) lesson.appraisal = appraisals_.extract(lesson.number).mapped();
  apply(learn({table_, summary_, std::move(records_)}, {}, lessons, tuning_).change);
}

// The votes on senders were cast in the order of the digests, so they are cast again, oldest first.
void Rebuild::settle() {
  summary_.changes = {};
  std::map<FeatureId, Entry> recast;
  for (const auto& [number, vote] : std::exchange(votes_, {})) {
    cast_vote(
        vote, [&](FeatureId id) -> Entry& { return recast[id]; }, tuning_);
  }
  std::vector<FeatureId> ids;
  ids.reserve(recast.size());
  for (const auto& [id, entry] : recast) ids.push_back(id);
  auto entries = table_.lookup(ids);
  for (Entry& entry : entries) entry.weight = recast[entry.id].weight;
  table_.put(entries);
}

void Rebuild::apply(ModelChange change) {
  table_.put(change.changes.entries);
  summary_ = change.summary;
  records_ = std::move(change.records);
}

}  // namespace thresher
