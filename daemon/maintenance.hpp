#pragma once

#include <stop_token>

#include "daemon/component.hpp"
#include "service/upkeep/prune.hpp"

namespace thresher {

/// Expires history, keeps the database within its budget, and rebuilds a large model when that is due. It has
/// a thread and a connection of its own.
class Maintenance final : public Component {
 public:
  explicit Maintenance(Filter& filter);
  ~Maintenance() override { stop_.request_stop(); }

  void reloaded(const Settings& settings) override;

 private:
  void maintain();
  bool is_time_to_rebuild(std::chrono::steady_clock::time_point time);
  void rebuild();

  Filter& filter_;
  Store store_;
  std::atomic<bool> settings_changed_ = true;
  std::chrono::steady_clock::time_point last_expiry_;
  ExpiryClock clock_;
  std::int64_t exempt_bytes_ = 0;
  std::int64_t last_version_ = 0;
  std::chrono::steady_clock::time_point unchanged_since_;
  std::chrono::steady_clock::time_point due_since_ = std::chrono::steady_clock::now();
  std::stop_source stop_;
  Periodic worker_;
};

}  // namespace thresher
