#pragma once

#include "daemon/component.hpp"
#include "daemon/milter/engine.hpp"

namespace thresher {

/// The milter: a listener, and the engine that the settings choose.
class Milter final : public Component {
 public:
  explicit Milter(Filter& filter);
  /// Lets the messages in flight finish.
  ~Milter() override;

  void check(const Settings& next) const override;
  void report(Json& status) const override;
  bool makes_progress() override;

 private:
  const MilterSettings started_with_;
  SharedMilterState shared_;
  std::optional<Listener> listener_;
  std::unique_ptr<Engine> engine_;
  std::uint64_t scans_at_last_check_ = 0;
};

}  // namespace thresher
