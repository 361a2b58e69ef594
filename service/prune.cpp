#include "service/prune.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "service/log.hpp"
#include "service/sweep.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/history.hpp"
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
