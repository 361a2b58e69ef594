#pragma once

#include <map>

#include "config/settings.hpp"
#include "platform/guarded.hpp"
#include "service/feedback/report.hpp"

namespace thresher {

inline constexpr std::size_t kMostOriginalsInReport = 100;
inline constexpr std::size_t kMostOriginalsInAnHour = 500;  ///< From one user.

/// A message with a report address among its recipients.
struct MailedReport {
  std::string_view bytes;
  bool is_cut = false;  ///< The milter had no room for all of it.
  std::string_view login;
  const Envelope& envelope;
};

/// The folder in which reports wait to be learnt. Each is a `QueuedMove` from its queue id to its label.
std::string report_queue(const Settings& settings);

/// Where the milter hands in reports by mail. It never uses the database. Safe on any thread.
class ReportDesk {
 public:
  /// Returns true once the report is on disk. Otherwise it notes why not, and the message must be delivered.
  bool take(const MailedReport& report, const Settings& settings, const Owners& owners);

  /// Logs that a report teaches nothing, and keeps the cause for `status`.
  void note_unused(std::string_view queue_id, const std::string& cause);
  UnusedReports unused() const { return unused_.get(); }

 private:
  struct Allowance {
    Time hour;
    std::map<std::string, std::size_t> originals;  ///< By user.
  };

  void enqueue(const MailedReport& report, const Settings& settings, const Owners& owners);
  void charge(const std::string& user, std::size_t originals);

  Guarded<Allowance> allowance_;
  Guarded<UnusedReports> unused_;
};

}  // namespace thresher
