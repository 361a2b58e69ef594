#include "config/settings.hpp"

#include "core/location.hpp"

namespace thresher {

std::string state_file(const Settings& settings, std::string_view name) {
  if (!settings.state_folder.empty()) return settings.state_folder + "/" + std::string(name);
  if (is_postgres_url(settings.database)) return std::string(kDefaultStateFolder) + "/" + std::string(name);
  return settings.database + "." + std::string(name);
}

}  // namespace thresher
