#include "service/prune.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/classify/pruning.hpp"
#include "service/categories/upkeep.hpp"
#include "service/learn.hpp"
#include "service/log.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/model.hpp"
#include "storage/tables/tallies.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kHistoryRowsPerStep = 2000;
// Each step rewrites nearly every bucket of a large model, so there must be few.
constexpr std::size_t kLessonsPerPruning = 4 * kLessonsPerTransaction;
constexpr std::chrono::days kKeepTallies{366};

// Pruning stops this far below the budget, so that it does not start again with the next message.
constexpr double kPrunedShare = 0.9;
// However large the model grows, history keeps this share of the budget.
constexpr double kHistoryShare = 0.25;
// Beside the easy lessons, this many old ones go for each, or a wrong label would stay for ever.
constexpr double kShareByAge = 0.03;
// A lesson is easy only while others like it remain, so a deep cut is made in several sweeps.
constexpr double kLargestSweep = 0.15;

bool prune_history_step(Transaction& transaction, std::int64_t excess, std::int64_t budget, Time time) {
  const auto [rows, bytes] = history_size(transaction);
  const auto spare = bytes - static_cast<std::int64_t>(kHistoryShare * static_cast<double>(budget));
  if (spare <= 0) return false;
  const std::int64_t wanted = std::min(excess, spare) / (bytes / rows) + 1;
  return delete_history(transaction, time + std::chrono::days(1), std::min(wanted, kHistoryRowsPerStep)) > 0;
}

// Thins out all lessons, oldest first and a transaction's worth at a time.
class Sweep {
 public:
  // `share` is how much of the space should go. Returns false once nothing more can.
  bool step(Transaction& transaction, double share) {
    if (ahead_.empty()) begin(transaction, share);
    const auto part = std::span(ahead_).last(std::min(ahead_.size(), kLessonsPerPruning));
    thin_out(transaction, lessons_numbered(transaction, part));
    ahead_.resize(ahead_.size() - part.size());
    if (!ahead_.empty()) return true;
    if (dropped_ == dropped_earlier_) return false;
    StoredModel(transaction).compact();
    return true;
  }

  // How many lessons have gone, in all sweeps.
  std::size_t dropped() const { return dropped_; }

 private:
  void begin(Transaction& transaction, double share) {
    for (const LessonListing& lesson : list_lessons(transaction)) ahead_.push_back(lesson.number);
    std::ranges::sort(ahead_, std::greater{});
    share_ = std::min(share, kLargestSweep);
    oldest_ = static_cast<std::size_t>(kShareByAge * share_ * static_cast<double>(ahead_.size()));
    dropped_earlier_ = dropped_;
    dropped_ += prune_categories(transaction, share);
  }

  void thin_out(Transaction& transaction, std::vector<Lesson> lessons) {
    std::ranges::sort(lessons, {}, &Lesson::number);
    const std::size_t oldest = std::min(oldest_, lessons.size());
    oldest_ -= oldest;
    const auto easiest = static_cast<std::size_t>(share_ * static_cast<double>(lessons.size())) + 1;
    StoredModel model(transaction);
    auto examples = take_examples(lessons);
    const Pruning pruning = prune_lessons(model, model.summary(), examples, oldest, easiest);

    std::vector<Lesson> dropped;
    std::vector<Lesson> kept;
    for (std::size_t i = 0; i < lessons.size(); ++i) {
      lessons[i].example = std::move(examples[i]);
      (pruning.dropped[i] ? dropped : kept).push_back(std::move(lessons[i]));
    }
    if (dropped.empty()) return;
    dropped_ += dropped.size();
    delete_lessons(transaction, dropped);
    rewrite_features(transaction, kept);
    model.save(pruning.change);
  }

  std::vector<LessonNumber> ahead_;  // The oldest is last.
  double share_ = 0;
  std::size_t oldest_ = 0;  // How many are still to go for their age.
  std::size_t dropped_ = 0;
  std::size_t dropped_earlier_ = 0;  // Before this sweep.
};

// The record of users' folders cannot be pruned, and must not crowd out the model.
std::int64_t exempt_bytes(Store& store) {
  auto transaction = store.read();
  return folder_state_bytes(transaction);
}

}  // namespace

void expire_history(Store& store, const Settings& settings, Time time) {
  const bool off = settings.keep_history == Duration::zero();
  bool deleted_any = false;
  const Time end = off ? time + Duration(1) : time - settings.keep_history;
  for (std::int64_t deleted = kHistoryRowsPerStep; deleted == kHistoryRowsPerStep;) {
    auto transaction = store.write();
    deleted = delete_history(transaction, end, kHistoryRowsPerStep);
    delete_tallies(transaction, time - kKeepTallies);
    transaction.commit();
    deleted_any |= deleted > 0;
  }
  // Until the log is emptied, the file still holds what was deleted.
  if (off && deleted_any) store.release_space();
}

bool keep_within_budget(Store& store, const Settings& settings, Time time, const std::stop_token& stop) {
  const std::int64_t budget = settings.size_budget;
  if (budget == 0 || store.used_bytes() <= budget) return false;
  const std::int64_t exempt = exempt_bytes(store);
  if (store.used_bytes() - exempt <= budget) return false;
  const auto goal = static_cast<std::int64_t>(kPrunedShare * static_cast<double>(budget));
  Sweep sweep;
  bool claimed = true;
  while (!stop.stop_requested()) {
    auto transaction = store.write();
    claimed = transaction.claim_maintenance();
    if (!claimed) break;
    const std::int64_t used = transaction.backend().used_bytes() - exempt;
    const std::int64_t excess = used - goal;
    if (excess <= 0) break;
    if (!prune_history_step(transaction, excess, budget, time) &&
        !sweep.step(transaction, static_cast<double>(excess) / static_cast<double>(used))) {
      break;
    }
    transaction.commit();
  }
  if (sweep.dropped() > 0) {
    log(Level::warning,
        fmt::format("dropped {} of the lessons to stay within size_budget; raise it to keep more",
                    sweep.dropped()));
  }
  if (claimed) store.release_space();
  return claimed;
}

}  // namespace thresher
