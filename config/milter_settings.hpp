#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/network.hpp"
#include "config/setting.hpp"

namespace thresher {

enum class MilterEngine { asio, libmilter };

struct MilterSettings {
  std::string listen = "unix:/var/spool/postfix/thresher/milter.sock";
  std::string socket_group;
  MilterEngine engine = MilterEngine::asio;
  std::vector<Network> skip_networks;
  std::optional<double> reject_above;      ///< Odds.
  std::optional<double> quarantine_above;  ///< Odds.
  std::string subject_tag;
  bool x_spam = false;
  bool x_spam_level = false;
  std::int64_t max_connections = 8000;
  Duration idle_timeout = std::chrono::hours(2);
};

std::vector<Setting> settings_table(MilterSettings& milter);

}  // namespace thresher
