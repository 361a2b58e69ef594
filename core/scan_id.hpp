#pragma once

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

ScanId make_scan_id(std::chrono::sys_time<std::chrono::microseconds> time, unsigned node);
Time time_of(ScanId id);

/// Sixteen hexadecimal digits, as in the X-Thresher header.
std::string to_string(ScanId id);
std::optional<ScanId> parse_scan_id(std::string_view text);

}  // namespace thresher
