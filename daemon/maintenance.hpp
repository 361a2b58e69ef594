#pragma once

#include <stop_token>

#include "daemon/component.hpp"

namespace thresher {

/// Expires history and keeps the database within its budget, on a thread and a connection of its own.
class Maintenance final : public Component {
 public:
  explicit Maintenance(Filter& filter);
  ~Maintenance() override { stop_.request_stop(); }

  void reloaded(const Settings& settings) override;

 private:
  void step();

  Filter& filter_;
  Store store_;
  std::atomic<bool> settings_changed_ = true;
  std::chrono::steady_clock::time_point last_expiry_;
  std::stop_source stop_;
  Periodic worker_;
};

}  // namespace thresher
