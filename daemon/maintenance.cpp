#include "daemon/maintenance.hpp"

#include <fmt/core.h>
#include <malloc.h>

#include <utility>

#include "core/location.hpp"
#include "platform/log.hpp"
#include "platform/priority.hpp"
#include "service/learning/retrain.hpp"

namespace thresher {
namespace {

// A flood of mail writes many megabytes of history a second, and reading SQLite's size costs next to nothing.
constexpr std::chrono::seconds kBudgetPause{1};
constexpr std::chrono::seconds kPostgresBudgetPause{20};
constexpr std::chrono::minutes kExpiryPause{1};
constexpr std::chrono::seconds kQuietBeforeRebuild{10};
constexpr std::chrono::minutes kLongestRebuildDelay{10};

struct Stopping {};

}  // namespace

Maintenance::Maintenance(Filter& filter)
    : filter_(filter),
      store_(filter.settings()->database, Access::existing),
      worker_("maintaining the database",
              is_postgres_url(store_.location()) ? kPostgresBudgetPause : kBudgetPause,
              [this] { maintain(); }) {}

void Maintenance::reloaded(const Settings& /*settings*/) {
  settings_changed_ = true;
  worker_.hurry();
}

void Maintenance::maintain() {
  const auto time = std::chrono::steady_clock::now();
  if (settings_changed_.exchange(false)) last_expiry_ = time - kExpiryPause;
  const auto settings = filter_.settings();
  if (time - last_expiry_ >= kExpiryPause) {
    expire_history(store_, *settings, clock_.now());
    exempt_bytes_ = 0;  // The record of folders can shrink.
    last_expiry_ = time;
    // Each thread's heap would otherwise keep the most that a burst of history or lessons ever took.
    malloc_trim(0);
  }
  keep_within_budget(store_, *settings, stop_.get_token(), &exempt_bytes_);
  if (is_time_to_rebuild(time)) rebuild();
}

// A rebuild during an import would soon be due again, so it waits until the model has stopped changing, but
// no longer than `kLongestRebuildDelay`.
bool Maintenance::is_time_to_rebuild(std::chrono::steady_clock::time_point time) {
  const auto model = filter_.model().get();
  if (!model || !model->summary.is_rebuild_due()) due_since_ = time;
  if (model && std::exchange(last_version_, model->version) != model->version) unchanged_since_ = time;
  return time - std::max(due_since_, unchanged_since_) >= kQuietBeforeRebuild ||
         time - due_since_ >= kLongestRebuildDelay;
}

void Maintenance::rebuild() {
  // If it fails, the next try comes after another pause.
  due_since_ = std::chrono::steady_clock::now();
  const auto stop_if_asked = [this](std::size_t /*done*/, std::size_t /*total*/) {
    if (stop_.stop_requested()) throw Stopping();
  };
  try {
    give_way_to_milter();
    const auto totals = rebuild_unless_busy(store_.location(), stop_if_asked);
    if (totals) log(Level::info, fmt::format("rebuilt the model from {} lessons", totals->both()));
  } catch (const Stopping&) {
    // The next start rebuilds it.
  }
}

}  // namespace thresher
