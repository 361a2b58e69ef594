#pragma once

#include "daemon/component.hpp"

namespace thresher {

/// Keeps `DaemonContext::marking` up to date, and logs a problem with marking when it begins or changes, once
/// a day while it lasts, and when it ends.
class MarkingWatch final : public Component {
 public:
  explicit MarkingWatch(const DaemonContext& context);

  void reloaded(const Settings& settings) override;

 private:
  void check_if_due();
  void log_change(const std::optional<MarkingProblem>& before, const std::optional<MarkingProblem>& problem);

  const DaemonContext& context_;
  std::atomic<bool> settings_changed_ = true;
  std::int64_t checked_version_ = 0;
  std::chrono::steady_clock::time_point checked_;
  std::chrono::steady_clock::time_point logged_;
  Periodic worker_;
};

}  // namespace thresher
