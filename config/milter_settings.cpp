#include "config/milter_settings.hpp"

namespace thresher {

std::vector<Setting> settings_table(MilterSettings& milter) {
  return {text_setting("milter.listen", milter.listen, "Where the mail server reaches the filter.")};
}

}  // namespace thresher
