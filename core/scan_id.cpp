#include "core/scan_id.hpp"

#include <fmt/core.h>

#include <charconv>

namespace thresher {

ScanId make_scan_id(std::chrono::sys_time<std::chrono::microseconds> time, unsigned node) {
  return ScanId{time.time_since_epoch().count() << kScanNodeBits | node % (1U << kScanNodeBits)};
}

Time time_of(ScanId id) {
  return Time(std::chrono::floor<Duration>(
      std::chrono::microseconds(static_cast<std::int64_t>(id) >> kScanNodeBits)));
}

std::string to_string(ScanId id) {
  return fmt::format("{:016x}", static_cast<std::int64_t>(id));
}

std::optional<ScanId> parse_scan_id(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  if (text.size() != 16 || error != std::errc() || end != text.end() || number < 0) return std::nullopt;
  return ScanId{number};
}

}  // namespace thresher
