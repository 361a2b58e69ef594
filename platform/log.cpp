#include "platform/log.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "core/text/printable.hpp"

namespace thresher {
namespace {

// The variable is inherited, so it counts only if it names our own standard error.
bool logs_to_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status {};
  return stream != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
         fmt::format("{}:{}", status.st_dev, status.st_ino) == stream;
}

std::string prefix_of(Level level) {
  static const bool journal = logs_to_journal();
  if (journal) return fmt::format("<{}>", static_cast<int>(level));
  if (level == Level::info) return "";
  return level == Level::error ? "error: " : "warning: ";
}

}  // namespace

void log(Level level, std::string_view text) {
  const std::string line = prefix_of(level) + printable(text) + '\n';
  [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), line.size());
}

void FailureLog::failed(std::string_view cause) {
  if (cause == cause_) return;
  cause_ = cause;
  log(Level::error, fmt::format("{} fails: {}", work_, cause));
}

void FailureLog::succeeded() {
  if (cause_.empty()) return;
  cause_.clear();
  log(Level::info, work_ + " works again");
}

}  // namespace thresher
