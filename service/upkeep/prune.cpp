#include "service/upkeep/prune.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "platform/clock.hpp"
#include "platform/log.hpp"
#include "service/sent/records.hpp"
#include "service/upkeep/pruner.hpp"
#include "storage/space.hpp"
#include "storage/tables/folders.hpp"
#include "storage/tables/history.hpp"
#include "storage/tables/tallies.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kHistoryRowsPerStep = 2000;
constexpr std::chrono::days kKeepTallies{366};
constexpr std::int64_t kBudgetToSentMail = 10;  // The records of outgoing mail may take a tenth.

// Pruning stops this far below the limit, so that it does not start again with the next message.
std::int64_t pruned_size(std::int64_t limit) {
  return limit - limit / 10;
}

// Measuring is slow, so the quick estimates come first.
bool is_over_budget(Store& store, std::int64_t budget, std::int64_t& exempt) {
  if (budget == 0) return false;
  const std::int64_t used = store.used_bytes();
  if (used - exempt <= budget) return false;
  auto transaction = store.read();
  if (used - folder_state_bytes(transaction) <= budget) return false;
  exempt = used - budgeted_bytes(transaction);
  return used - exempt > budget;
}

// History has the room that the lessons leave, or will leave once they are down to `most_learnt`.
std::int64_t surplus_history_rows(Store& store, std::int64_t budget, std::int64_t most_learnt) {
  auto transaction = store.read();
  const std::int64_t rows = count_history(transaction);
  if (rows == 0) return 0;
  const std::int64_t learnt = learnt_bytes(transaction);
  const std::int64_t bytes = budgeted_bytes(transaction) - learnt;
  const std::int64_t room = budget - std::min(learnt, most_learnt);
  if (bytes <= room) return 0;
  const double share_kept = static_cast<double>(pruned_size(room)) / static_cast<double>(bytes);
  return rows - static_cast<std::int64_t>(share_kept * static_cast<double>(rows));
}

void prune_history(Store& store, std::int64_t budget, std::int64_t most_learnt, const std::stop_token& stop) {
  // Records differ in size, so it measures again after each cut.
  for (std::int64_t rows = 0;
       !stop.stop_requested() && (rows = surplus_history_rows(store, budget, most_learnt)) > 0;) {
    for (; rows > 0 && !stop.stop_requested(); rows -= kHistoryRowsPerStep) {
      auto transaction = store.write();
      delete_history(transaction, std::nullopt, std::min(rows, kHistoryRowsPerStep));
      transaction.commit();
    }
  }
}

std::int64_t measure_lessons(Store& store) {
  auto transaction = store.read();
  return learnt_bytes(transaction);
}

void prune_lessons(Store& store, std::int64_t budget, const std::stop_token& stop) {
  const std::int64_t goal = pruned_size(budget);
  Pruner pruner;
  for (std::int64_t learnt = 0; !stop.stop_requested() && (learnt = measure_lessons(store)) > goal;) {
    prune_history(store, budget, goal, stop);  // Mail keeps coming during a long sweep.
    auto transaction = store.write();
    if (!pruner.step(transaction, static_cast<double>(learnt - goal) / static_cast<double>(learnt))) break;
    transaction.commit();
  }
  if (pruner.dropped() > 0) {
    log(Level::warning,
        fmt::format("dropped {} of the lessons to stay within size_budget; raise it to keep more",
                    pruner.dropped()));
  }
}

}  // namespace

Time ExpiryClock::at(Time system, Duration uptime) {
  constexpr std::chrono::minutes kSmallestJump{1};
  constexpr std::chrono::days kLongestDoubt{1};
  const Duration passed = uptime - uptime_;
  if (trusted_ && passed < kLongestDoubt && system > *trusted_ + passed + kSmallestJump)
    return *trusted_ + passed;
  trusted_ = system;
  uptime_ = uptime;
  return system;
}

Time ExpiryClock::now() {
  return at(thresher::now(),
            std::chrono::floor<Duration>(std::chrono::steady_clock::now().time_since_epoch()));
}

void expire_history(Store& store, const Settings& settings, Time time) {
  const bool off = settings.keep_history == Duration::zero();
  bool deleted_any = false;
  const auto end = off ? std::nullopt : std::optional<Time>(time - settings.keep_history);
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

bool keep_within_budget(Store& store, const Settings& settings, const std::stop_token& stop,
                        std::int64_t* exempt_bytes) {
  const std::int64_t budget = settings.size_budget;
  std::int64_t unknown = 0;
  if (!is_over_budget(store, budget, exempt_bytes != nullptr ? *exempt_bytes : unknown)) return false;
  // The claim is held across all steps. Otherwise another process would drop lessons to make the space that
  // this one is already freeing.
  Store claimant(store.location(), Access::existing);
  auto claim = claimant.read();
  if (!claim.claim_maintenance()) return false;
  shrink_sent_mail(store, budget / kBudgetToSentMail);
  if (measure_lessons(store) > budget) prune_lessons(store, budget, stop);
  prune_history(store, budget, budget, stop);
  claim.commit();
  store.release_space();
  return true;
}

}  // namespace thresher
