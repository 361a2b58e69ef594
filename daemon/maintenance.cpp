#include <fmt/core.h>
#include <malloc.h>

#include <stop_token>
#include <utility>

#include "core/location.hpp"
#include "daemon/component.hpp"
#include "platform/log.hpp"
#include "platform/priority.hpp"
#include "service/learning/retrain.hpp"
#include "service/sent/records.hpp"
#include "service/upkeep/prune.hpp"

namespace thresher {
namespace {

// A flood of mail writes many megabytes of history a second, and reading SQLite's size costs next to nothing.
constexpr std::chrono::seconds kBudgetPause{1};
constexpr std::chrono::seconds kPostgresBudgetPause{20};
constexpr std::chrono::minutes kExpiryPause{1};
constexpr std::chrono::hours kSentMailExpiryPause{1};
constexpr std::chrono::seconds kQuietBeforeRebuild{10};
constexpr std::chrono::minutes kLongestRebuildDelay{10};

struct Stopping {};

/// Expires history, keeps the database within its budget, and rebuilds a large model when that is due. It has
/// a thread and a connection of its own.
class Maintenance final : public Component {
 public:
  explicit Maintenance(Filter& filter)
      : filter_(filter),
        store_(filter.settings()->database, Access::existing),
        worker_("maintaining the database",
                is_postgres_url(store_.location()) ? kPostgresBudgetPause : kBudgetPause,
                [this] { maintain(); }) {}

  ~Maintenance() override { stop_.request_stop(); }

  void reloaded() override {
    settings_changed_ = true;
    worker_.hurry();
  }

 private:
  void maintain() {
    const auto time = std::chrono::steady_clock::now();
    if (settings_changed_.exchange(false))
      last_expiry_ = last_sent_mail_expiry_ = time - kSentMailExpiryPause;
    const auto settings = filter_.settings();
    if (time - last_expiry_ >= kExpiryPause) {
      expire_history(store_, *settings, clock_.now());
      exempt_bytes_ = 0;  // The record of folders can shrink.
      last_expiry_ = time;
      // Each thread's heap would otherwise keep the most that a burst of history or lessons ever took.
      malloc_trim(0);
    }
    if (time - last_sent_mail_expiry_ >= kSentMailExpiryPause) {
      expire_sent_mail(store_, *settings, clock_.now());
      last_sent_mail_expiry_ = time;
    }
    keep_within_budget(store_, *settings, stop_.get_token(), &exempt_bytes_);
    if (is_time_to_rebuild(time)) rebuild();
  }

  // A rebuild during an import would soon be due again, so it waits until the model has stopped changing, but
  // no longer than `kLongestRebuildDelay`.
  bool is_time_to_rebuild(std::chrono::steady_clock::time_point time) {
    const auto model = filter_.model().get();
    if (!model || !model->summary.is_rebuild_due()) due_since_ = time;
    if (model && std::exchange(last_version_, model->version) != model->version) unchanged_since_ = time;
    return time - std::max(due_since_, unchanged_since_) >= kQuietBeforeRebuild ||
           time - due_since_ >= kLongestRebuildDelay;
  }

  void rebuild() {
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

  Filter& filter_;
  Store store_;
  std::atomic<bool> settings_changed_ = true;
  std::chrono::steady_clock::time_point last_expiry_;
  std::chrono::steady_clock::time_point last_sent_mail_expiry_;
  ExpiryClock clock_;
  std::int64_t exempt_bytes_ = 0;
  std::int64_t last_version_ = 0;
  std::chrono::steady_clock::time_point unchanged_since_;
  std::chrono::steady_clock::time_point due_since_ = std::chrono::steady_clock::now();
  std::stop_source stop_;
  Periodic worker_;
};

}  // namespace

std::unique_ptr<Component> start_maintenance(Filter& filter) {
  return std::make_unique<Maintenance>(filter);
}

}  // namespace thresher
