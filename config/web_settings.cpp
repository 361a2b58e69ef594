#include "config/web_settings.hpp"

namespace thresher {

std::vector<Setting> settings_table(WebSettings& /*web*/) {
  return {};
}

}  // namespace thresher
