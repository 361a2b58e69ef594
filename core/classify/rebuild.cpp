#include "core/classify/rebuild.hpp"

#include <utility>

#include "core/parts.hpp"

namespace thresher {

Rebuild::Rebuild(ForEachIndex for_each, const Tuning& tuning) : for_each_(for_each), tuning_(tuning) {
  summary_.calibrations.fill(Calibration(tuning));
}

void Rebuild::add(std::span<Lesson> lessons) {
  for (const auto batch : in_parts(lessons, kLessonsPerBatch)) {
    auto votes = apply(batch, {});
    for (std::size_t i = 0; i < batch.size(); ++i) {
      appraisals_[batch[i].number] = batch[i].appraisal;
      votes_[batch[i].number] = std::move(votes[i]);
    }
  }
}

void Rebuild::remove(std::span<Lesson> lessons) {
  for (Lesson& lesson : lessons) {
    lesson.appraisal = appraisals_.extract(lesson.number).mapped();
    votes_.erase(lesson.number);
  }
  apply({}, lessons);
}

// The lessons came in the order of their digests, but their votes on senders count oldest first.
SenderRecords Rebuild::senders() const {
  SenderRecords senders;
  for (const auto& [number, vote] : votes_) senders.add(vote, tuning_);
  return senders;
}

std::vector<SenderVote> Rebuild::apply(std::span<Lesson> added, std::span<const Lesson> removed) {
  auto [change, votes] =
      learn({table_, summary_, std::move(track_records_), {}, for_each_}, added, removed, tuning_);
  table_.put(change.entries.records);
  summary_ = change.summary;
  track_records_ = std::move(change.track_records);
  return std::move(votes);
}

}  // namespace thresher
