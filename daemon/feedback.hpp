#pragma once

#include "daemon/component.hpp"
#include "service/feedback/feedback.hpp"

namespace thresher {

/// Runs feedback. A reload starts it afresh, which also tries again whatever could not be read.
class FeedbackComponent final : public Component {
 public:
  explicit FeedbackComponent(Filter& filter) : filter_(filter), feedback_(filter) {}

  void reloaded(const Settings& /*settings*/) override { feedback_.emplace(filter_); }
  void report(Json& status) const override;

 private:
  Filter& filter_;
  std::optional<Feedback> feedback_;
};

}  // namespace thresher
