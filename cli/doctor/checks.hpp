#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/doctor/checkers.hpp"
#include "config/settings.hpp"
#include "config/socket_address.hpp"
#include "service/health/next_steps.hpp"
#include "service/json.hpp"

namespace thresher {

enum class Severity { ok, warning, fault };

struct Finding {
  std::string_view subject;  ///< "database"
  Severity severity = Severity::ok;
  std::string text;
  /// Lines for a shell. A step that needs an editor is written as a shell comment.
  std::vector<std::string> fix;
};

using Findings = std::vector<Finding>;

/// The installation that `doctor` checks.
struct Installation {
  Settings settings;
  std::string program;  ///< "thresher", with the options that select this installation.
  Json daemon;          ///< Its live status. Null if it does not answer.

  /// As the daemon runs, or would.
  bool is_in_trial() const;
  /// Where the daemon listens, or would.
  SocketAddress milter_address() const;
  /// "# In /etc/thresher/thresher.yaml, set KEY: VALUE"
  std::string advice_to_set(std::string_view setting) const;
};

inline constexpr const char* kRestartDaemon = "systemctl restart thresher.socket thresher";
inline constexpr const char* kShowDaemonLog = "journalctl -u thresher -n 30";

/// Also fills in `installation.daemon`, so it comes first.
Findings check_daemon(Installation& installation);
Findings check_database(const Installation& installation);
/// Also whether marking has collapsed or never started.
Findings check_training(const Installation& installation);
Findings check_feedback(const Installation& installation);
Findings check_web(const Installation& installation);

/// Sends the GTUBE message, which the daemon counts and keeps in history like any other.
Findings check_milter(const Installation& installation);

/// Warns that a trial marks nothing, and says whether the other filter's marks are seen.
Findings check_trial(const Installation& installation);

enum class Place { before_thresher, after_thresher };

/// Adds a finding if another milter or content filter of the mail server is a spam filter, going by the usual
/// names and ports.
void check_other_filter(const Installation& installation, const std::string& entry, Place place,
                        Findings& findings);

/// The same for each of the route's other milters.
void check_other_milters(const Installation& installation, const MailRoute& route, Findings& findings);

/// Whether `authserv_id` names the route's checkers, and whether their results can be believed.
Findings check_authentication(const Installation& installation, const MailRoute& route);

/// Nothing if this host has no Postfix. $MAIL_CONFIG selects an instance, as for postconf.
std::optional<Findings> check_postfix(const Installation& installation);
Findings check_sendmail(const Installation& installation, const std::string& sendmail_cf);

}  // namespace thresher
