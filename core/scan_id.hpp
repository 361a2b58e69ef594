#pragma once

#include <fmt/core.h>

#include <charconv>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/time.hpp"

namespace thresher {

/// Names one scan of one message. Ids sort by time: microseconds since 1970, then a number for the node.
enum class ScanId : std::int64_t {};

inline constexpr int kScanNodeBits = 11;

inline ScanId make_scan_id(std::chrono::sys_time<std::chrono::microseconds> time, unsigned node) {
  return ScanId{time.time_since_epoch().count() << kScanNodeBits | node % (1U << kScanNodeBits)};
}

inline Time time_of(ScanId id) {
  return Time(std::chrono::floor<Duration>(
      std::chrono::microseconds(static_cast<std::int64_t>(id) >> kScanNodeBits)));
}

/// Sixteen hexadecimal digits, as in the X-Thresher header.
inline std::string to_string(ScanId id) {
  return fmt::format("{:016x}", static_cast<std::int64_t>(id));
}

inline std::optional<ScanId> parse_scan_id(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, 16);
  if (text.size() != 16 || error != std::errc() || end != text.end() || number < 0) return std::nullopt;
  return ScanId{number};
}

}  // namespace thresher
