#include "daemon/feedback.hpp"

#include <nlohmann/json.hpp>

namespace thresher {

void FeedbackComponent::report(Json& status) const {
  status["feedback"] = json_of(feedback_ ? feedback_->report() : std::vector<SourceReport>());
}

}  // namespace thresher
