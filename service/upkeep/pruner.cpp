#include "service/upkeep/pruner.hpp"

#include <algorithm>
#include <utility>

#include "core/classify/pruning.hpp"
#include "service/categories/upkeep.hpp"
#include "service/learning/learn.hpp"
#include "service/sent/records.hpp"
#include "storage/model/stored_model.hpp"

namespace thresher {
namespace {

// Each step reads or rewrites nearly every bucket of a large model, so there must be few.
constexpr std::size_t kLessonsPerStep = 4 * kLessonsPerTransaction;
// A lesson is easy only while others like it remain, so a deep cut is made in several sweeps.
constexpr double kLargestSweep = 0.15;

// Takes the oldest numbers off the list, and returns those of their lessons that are still stored, oldest
// first.
std::vector<Lesson> take_oldest(Transaction& transaction, std::vector<LessonNumber>& numbers) {
  const std::size_t count = std::min(numbers.size(), kLessonsPerStep);
  const std::vector part(numbers.rbegin(), numbers.rbegin() + static_cast<std::ptrdiff_t>(count));
  numbers.resize(numbers.size() - count);
  return lessons_numbered(transaction, part);
}

}  // namespace

bool Pruner::step(Transaction& transaction, double share) {
  if (ahead_.empty() && !begin_next_stage(transaction, share)) return false;
  auto lessons = take_oldest(transaction, ahead_);
  if (stage_ == Stage::choosing) {
    choose(transaction, lessons);
  } else if (stage_ == Stage::dropping) {
    drop(transaction, std::move(lessons));
  } else {
    rewrite_features(transaction, lessons);
    if (ahead_.empty()) StoredFeatures(transaction).compact();
  }
  return true;
}

bool Pruner::begin_next_stage(Transaction& transaction, double share) {
  if (stage_ == Stage::dropping && dropped_ == dropped_earlier_) return false;
  if (stage_ == Stage::choosing) {
    stage_ = Stage::dropping;
    ahead_ = std::exchange(chosen_, {});
  } else {
    stage_ = stage_ == Stage::repacking ? Stage::choosing : Stage::repacking;
    ahead_ = list_lessons(transaction);
  }
  std::ranges::sort(ahead_, std::greater{});
  if (stage_ == Stage::choosing) {
    share_ = std::min(share, kLargestSweep);
    dropped_earlier_ = dropped_;
    dropped_ += prune_categories(transaction, share_);
  }
  return true;
}

void Pruner::choose(Transaction& transaction, std::span<const Lesson> lessons) {
  const StoredModel model(transaction);
  for (const std::size_t index : least_needed(model, model.summary(), lessons, share_)) {
    chosen_.push_back(lessons[index].number);
  }
}

void Pruner::drop(Transaction& transaction, std::vector<Lesson> lessons) {
  StoredModel model(transaction);
  Pruning pruning = drop_lessons(model.state_for({}, lessons), lessons);
  std::vector<Lesson> dropped;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    if (pruning.dropped[i]) dropped.push_back(std::move(lessons[i]));
  }
  if (dropped.empty()) return;
  dropped_ += dropped.size();
  forget_mail_to_junked_senders(transaction, dropped);
  delete_lessons(transaction, dropped);
  model.change(std::move(pruning.change));
  model.save();
}

}  // namespace thresher
