#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// The values are syslog's priorities.
enum class Level { error = 3, warning = 4, info = 6 };

/// Writes one `printable` line to standard error, with its priority if that is the journal.
void log(Level level, std::string_view text);

/// For work that is retried: logs a failure when it starts or changes, and the recovery.
class FailureLog {
 public:
  explicit FailureLog(std::string work) : work_(std::move(work)) {}
  void failed(std::string_view cause);
  void succeeded();

 private:
  std::string work_;
  std::string cause_;
};

}  // namespace thresher
