#pragma once

#include <memory>
#include <vector>

#include "service/feedback/report.hpp"
#include "service/scanning/filter.hpp"
#include "service/upkeep/prune.hpp"

namespace thresher {

/// Learns from the sources in the filter's settings, each on a thread that gives way to the milter,
/// until it is destroyed. With or without sources, it keeps the filter told of who has a mailbox.
class Feedback {
 public:
  explicit Feedback(Filter& filter);
  ~Feedback();

  /// Safe on any thread.
  std::vector<SourceReport> report() const;

 private:
  class Runner;

  void follow_owners();
  void sweep();

  Filter& filter_;
  std::vector<std::unique_ptr<Runner>> runners_;
  Store store_;
  std::optional<std::int64_t> owners_checksum_;
  ExpiryClock clock_;
  Time next_sweep_;
  Periodic upkeep_;
};

}  // namespace thresher
