#include "daemon/maintenance.hpp"

#include <malloc.h>

#include "core/location.hpp"
#include "service/clock.hpp"
#include "service/prune.hpp"

namespace thresher {
namespace {

// A flood of mail writes many megabytes of history a second, and SQLite tells its size for free.
constexpr std::chrono::seconds kBudgetPause{1};
constexpr std::chrono::seconds kPostgresBudgetPause{20};
constexpr std::chrono::minutes kExpiryPause{1};

}  // namespace

Maintenance::Maintenance(Filter& filter)
    : filter_(filter),
      store_(filter.settings()->database, Access::existing),
      worker_("pruning the database",
              is_postgres_url(store_.location()) ? kPostgresBudgetPause : kBudgetPause, [this] { step(); }) {}

void Maintenance::reloaded(const Settings& /*settings*/) {
  settings_changed_ = true;
  worker_.hurry();
}

void Maintenance::step() {
  const auto time = std::chrono::steady_clock::now();
  if (settings_changed_.exchange(false)) last_expiry_ = time - kExpiryPause;
  const auto settings = filter_.settings();
  if (time - last_expiry_ >= kExpiryPause) {
    expire_history(store_, *settings, now());
    last_expiry_ = time;
    // Each thread's heap would otherwise keep the most that a burst of history or lessons ever took.
    malloc_trim(0);
  }
  keep_within_budget(store_, *settings, now(), stop_.get_token());
}

}  // namespace thresher
