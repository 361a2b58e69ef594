#include "service/sweep.hpp"

#include <algorithm>

#include "core/classify/pruning.hpp"
#include "service/categories/upkeep.hpp"
#include "service/learn.hpp"
#include "storage/tables/model.hpp"

namespace thresher {
namespace {

// Each step reads or rewrites nearly every bucket of a large model, so there must be few.
constexpr std::size_t kLessonsPerStep = 4 * kLessonsPerTransaction;
// Beside the easy lessons, this many old ones go for each, or a wrong label would stay for ever.
constexpr double kShareByAge = 0.03;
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

bool Sweep::step(Transaction& transaction, double share) {
  if (to_repack_.empty()) begin(transaction, share);
  if (!to_weigh_.empty()) {
    choose(transaction, take_oldest(transaction, to_weigh_));
  } else if (!to_drop_.empty()) {
    drop(transaction, take_oldest(transaction, to_drop_));
  } else if (dropped_ == dropped_earlier_) {
    return false;
  } else {
    rewrite_features(transaction, take_oldest(transaction, to_repack_));
    if (to_repack_.empty()) StoredModel(transaction).compact();
  }
  return true;
}

void Sweep::begin(Transaction& transaction, double share) {
  for (const LessonListing& lesson : list_lessons(transaction)) to_weigh_.push_back(lesson.number);
  std::ranges::sort(to_weigh_, std::greater{});
  to_repack_ = to_weigh_;
  share_ = std::min(share, kLargestSweep);
  oldest_ = static_cast<std::size_t>(kShareByAge * share_ * static_cast<double>(to_weigh_.size()));
  dropped_earlier_ = dropped_;
  dropped_ += prune_categories(transaction, share);
}

void Sweep::choose(Transaction& transaction, std::vector<Lesson> lessons) {
  const std::size_t oldest = std::min(oldest_, lessons.size());
  oldest_ -= oldest;
  const auto easiest = static_cast<std::size_t>(share_ * static_cast<double>(lessons.size())) + 1;
  const StoredModel model(transaction);
  for (const std::size_t index :
       least_needed(model, model.summary(), take_examples(lessons), oldest, easiest)) {
    to_drop_.push_back(lessons[index].number);
  }
  std::ranges::sort(to_drop_, std::greater{});
}

void Sweep::drop(Transaction& transaction, std::vector<Lesson> lessons) {
  StoredModel model(transaction);
  Pruning pruning = drop_lessons(model, model.summary(), take_examples(lessons));
  std::vector<Lesson> dropped;
  for (std::size_t i = 0; i < lessons.size(); ++i) {
    if (pruning.dropped[i]) dropped.push_back(std::move(lessons[i]));
  }
  dropped_ += dropped.size();
  delete_lessons(transaction, dropped);
  model.save(std::move(pruning.change));
}

}  // namespace thresher
