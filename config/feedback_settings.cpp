#include "config/feedback_settings.hpp"

namespace thresher {

std::vector<Setting> settings_table(FeedbackSettings& /*feedback*/) {
  return {};
}

}  // namespace thresher
