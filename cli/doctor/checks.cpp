#include "cli/doctor/checks.hpp"

#include <fmt/core.h>

#include <filesystem>

namespace thresher {

std::vector<std::string> open_sandbox_to(const std::filesystem::path& folder) {
  return {"systemctl edit thresher  # Under [Service], add ReadWritePaths=" +
              std::filesystem::absolute(folder).string(),
          "systemctl restart thresher"};
}

SocketAddress Installation::milter_address() const {
  return parse_socket_address(daemon.contains("milter") ? daemon["milter"]["listen"].get<std::string>()
                                                        : settings.milter.listen);
}

std::string Installation::advice_to_set(std::string_view setting) const {
  return fmt::format("# In {}, set {}", settings.file.empty() ? kDefaultConfigFile : settings.file, setting);
}

}  // namespace thresher
