#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/feedback_settings.hpp"
#include "config/network.hpp"
#include "config/setting.hpp"
#include "config/socket_address.hpp"
#include "core/categories/categorise.hpp"
#include "core/feedback/forwards.hpp"
#include "core/feedback/identity.hpp"
#include "core/policy/policy.hpp"
#include "core/time.hpp"

namespace thresher {

inline constexpr std::string_view kDefaultConfigFile = "/etc/thresher/thresher.yaml";
inline constexpr std::string_view kDefaultStateFolder = "/var/lib/thresher";

enum class MilterEngine { asio, libmilter };

struct MilterSettings {
  std::string listen = "unix:/var/spool/postfix/thresher/milter.sock";
  std::string socket_group;
  MilterEngine engine = MilterEngine::asio;
  std::vector<Network> skip_networks;
  bool trial = false;
  bool x_spam = false;
  bool x_spam_level = false;
  std::int64_t max_connections = 8000;
  Duration idle_timeout = std::chrono::hours(2);
};

struct WebSettings {
  std::string listen = "127.0.0.1:8425";
  std::vector<std::string> hosts;
  std::string token_file;

  /// Nothing if the web server is off.
  std::optional<SocketAddress> address() const;
};

/// To add a setting, add a member with its default here, and a row to `settings_table` in settings.cpp. The
/// row drives loading and checking, and scripts/update-reference writes it into the manual.
struct Settings {
  std::string database = std::string(kDefaultStateFolder) + "/thresher.db";
  std::string state_folder;
  std::int64_t size_budget = std::int64_t{2} << 30;
  Classifier classifier = Classifier::perceptron;
  Policy policy;  ///< For the recipients who have none of their own.
  Policies recipients;
  CategoryThresholds category_thresholds;
  std::string authserv_id;
  std::vector<Network> relays;
  Duration keep_history = std::chrono::days(14);
  Duration keep_sent = std::chrono::days(365);
  std::string aliases_file;
  MilterSettings milter;
  FeedbackSettings feedback;
  ReportSettings reports;
  WebSettings web;

  // The rest is not set by a key.
  std::string file;  ///< Where these were read from. Empty if there was no file.
  Identities identities;
};

/// A row for every key, bound to the members of `settings`, in the order of the reference.
std::vector<Setting> settings_table(Settings& settings);

/// The same for the keys of one entry in `recipients`.
std::vector<Setting> policy_table(Policy& policy);

/// The path of one of this host's own files, such as "control.sock". They lie beside an SQLite
/// database, named after it, unless `state_folder` is set.
std::string state_file(const Settings& settings, std::string_view name);

}  // namespace thresher
