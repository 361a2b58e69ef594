#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/setting.hpp"
#include "config/socket_address.hpp"

namespace thresher {

struct WebSettings {
  std::string listen = "127.0.0.1:8425";
  std::vector<std::string> hosts;
  std::string token_file;

  /// Nothing if the web server is off.
  std::optional<SocketAddress> address() const;
};

std::vector<Setting> settings_table(WebSettings& web);

}  // namespace thresher
