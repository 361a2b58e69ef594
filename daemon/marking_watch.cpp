#include "daemon/component.hpp"
#include "platform/clock.hpp"
#include "platform/log.hpp"

namespace thresher {
namespace {

constexpr std::chrono::seconds kPauseAfterLessons{5};
constexpr std::chrono::minutes kPauseWithoutLessons{1};
constexpr std::chrono::days kPauseBeforeReminder{1};

/// Keeps `DaemonContext::marking` up to date, and logs a problem with marking when it begins or changes, once
/// a day while it lasts, and when it ends.
class MarkingWatch final : public Component {
 public:
  explicit MarkingWatch(const DaemonContext& context)
      : context_(context),
        worker_("checking that spam is marked", kPauseAfterLessons, [this] { check_if_due(); }) {}

  void reloaded() override {
    settings_changed_ = true;
    worker_.hurry();
  }

 private:
  void check_if_due() {
    const auto model = context_.filter.model().get();
    if (!model || !context_.filter.database_problem().empty()) return;
    const auto time = std::chrono::steady_clock::now();
    const bool has_changed = settings_changed_.exchange(false) || model->version != checked_version_;
    if (!has_changed && time - checked_ < kPauseWithoutLessons) return;

    const auto settings = context_.filter.settings();
    Store store(settings->database, Access::existing);
    const MarkingHealth health = check_marking(store, *settings, program_for(*settings), now());
    checked_ = time;
    checked_version_ = model->version;
    log_change(context_.marking.exchange(health).problem, health.problem);
  }

  void log_change(const std::optional<MarkingProblem>& before, const std::optional<MarkingProblem>& problem) {
    if (!problem) {
      if (before) log(Level::info, "marking has recovered");
      return;
    }
    const bool is_same = before && before->failure == problem->failure && before->cause == problem->cause;
    if (is_same && checked_ - logged_ < kPauseBeforeReminder) return;
    logged_ = checked_;
    log(Level::warning, problem->text);
    for (const std::string& line : problem->fix) log(Level::warning, "to mend it: " + line);
  }

  const DaemonContext& context_;
  std::atomic<bool> settings_changed_ = true;
  std::int64_t checked_version_ = 0;
  std::chrono::steady_clock::time_point checked_;
  std::chrono::steady_clock::time_point logged_;
  Periodic worker_;
};

}  // namespace

std::unique_ptr<Component> start_marking_watch(const DaemonContext& context) {
  return std::make_unique<MarkingWatch>(context);
}

}  // namespace thresher
