#pragma once

#include <optional>
#include <string>
#include <vector>

namespace thresher {

/// One entry of smtpd_milters: "inet:localhost:8891", or "{ unix:a.sock, default_action=accept }".
struct PostfixMilter {
  std::string text;
  std::string address;
  std::string default_action;  ///< Empty unless the entry has its own.
};

/// A parameter's value for one service, with its variables expanded.
struct PostfixParameter {
  std::string name;
  std::string value;
  std::string overridden_in;  ///< "smtp/inet", if master.cf has an -o for it.

  /// The postconf command that changes it, where it is now set.
  std::string command_to_set(const std::string& next) const;
};

/// How Postfix treats mail from outside: the settings of the smtpd behind port 25, or else of the first.
struct PostfixConfig {
  std::string service;  ///< Empty if there is no smtpd.
  bool chrooted = false;
  std::string queue_directory;
  std::string mail_owner;
  PostfixParameter milters;
  PostfixParameter default_action;
  PostfixParameter override_options;
  PostfixParameter proxy_filter;
  PostfixParameter content_filter;
  std::string host_name;
  std::vector<std::string> header_checks;         ///< The tables that apply to this service's mail.
  std::optional<std::string> policyd_spf_config;  ///< Nothing unless a restriction asks policyd-spf.
};

/// Asks postconf. Nothing if there is none; throws if it fails.
std::optional<PostfixConfig> read_postfix_config();

/// The items of a list, which commas or spaces divide outside braces.
std::vector<std::string> postfix_list(std::string_view value);
std::vector<PostfixMilter> postfix_milters(std::string_view value);

}  // namespace thresher
