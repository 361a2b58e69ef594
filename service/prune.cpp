#include "service/prune.hpp"

#include <algorithm>

#include "service/categories/upkeep.hpp"
#include "service/learn.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/model.hpp"
#include "storage/tables/tallies.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kHistoryRowsPerStep = 2000;
constexpr std::chrono::days kKeepTallies{366};

// Pruning stops this far below the budget, so that it does not start again with the next message.
constexpr double kPrunedShare = 0.9;
// However large the model grows, history keeps this share of the budget.
constexpr double kHistoryShare = 0.25;

bool prune_history_step(Transaction& transaction, std::int64_t excess, std::int64_t budget, Time time) {
  const auto [rows, bytes] = history_size(transaction);
  const auto spare = bytes - static_cast<std::int64_t>(kHistoryShare * static_cast<double>(budget));
  if (spare <= 0) return false;
  const std::int64_t wanted = std::min(excess, spare) / (bytes / rows) + 1;
  return delete_history(transaction, time + std::chrono::days(1), std::min(wanted, kHistoryRowsPerStep)) > 0;
}

// Frees about `share` of the space that lessons and entries take.
bool prune_model_step(Transaction& transaction, double share) {
  auto listing = list_lessons(transaction);
  std::ranges::sort(listing, {}, &LessonListing::number);
  const auto count = static_cast<std::size_t>(share * static_cast<double>(listing.size())) + 1;
  listing.resize(std::min({count, listing.size(), kLessonsPerTransaction}));
  std::vector<LessonNumber> numbers(listing.size());
  std::ranges::transform(listing, numbers.begin(), &LessonListing::number);
  std::vector<LessonKey> oldest;
  for (const Lesson& lesson : lessons_numbered(transaction, numbers)) {
    oldest.push_back({lesson.digest, lesson.example.user});
  }
  const bool had_categories = prune_categories(transaction, share);
  return apply_lessons(transaction, hash_key(transaction), {}, oldest).forgotten > 0 || had_categories;
}

// The record of users' folders cannot be pruned, and must not crowd out the model.
std::int64_t exempt_bytes(Store& store) {
  auto transaction = store.read();
  return folder_state_bytes(transaction);
}

}  // namespace

void expire_history(Store& store, const Settings& settings, Time time) {
  const Time end =
      settings.keep_history == Duration::zero() ? time + Duration(1) : time - settings.keep_history;
  for (std::int64_t deleted = kHistoryRowsPerStep; deleted == kHistoryRowsPerStep;) {
    auto transaction = store.write();
    deleted = delete_history(transaction, end, kHistoryRowsPerStep);
    delete_tallies(transaction, time - kKeepTallies);
    transaction.commit();
  }
}

bool keep_within_budget(Store& store, const Settings& settings, Time time) {
  const std::int64_t budget = settings.size_budget;
  if (budget == 0 || store.used_bytes() <= budget) return false;
  const std::int64_t exempt = exempt_bytes(store);
  if (store.used_bytes() - exempt <= budget) return false;
  const auto goal = static_cast<std::int64_t>(kPrunedShare * static_cast<double>(budget));
  while (true) {
    auto transaction = store.write();
    if (!transaction.claim_maintenance()) return false;
    const std::int64_t used = transaction.backend().used_bytes() - exempt;
    const std::int64_t excess = used - goal;
    if (excess <= 0) break;
    if (!prune_history_step(transaction, excess, budget, time) &&
        !prune_model_step(transaction, static_cast<double>(excess) / static_cast<double>(used))) {
      break;
    }
    transaction.commit();
  }
  store.release_space();
  return true;
}

}  // namespace thresher
