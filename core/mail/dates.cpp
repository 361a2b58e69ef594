#include <ctime>

#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

// Seconds east of UTC. As RFC 5322 asks, an unknown zone counts as UTC.
long zone_offset(const char* zone) {
  constexpr long kHour = 3600;
  std::tm parsed{};
  if (strptime(zone, " %z", &parsed) != nullptr) return parsed.tm_gmtoff;
  const std::string_view name = ascii::trim(zone).substr(0, 3);
  const std::size_t from_east = name.ends_with("ST") || name.ends_with("DT")
                                    ? std::string_view("ECMP").find(name[0])
                                    : std::string_view::npos;
  if (from_east == std::string_view::npos) return 0;
  return -kHour * (5 + static_cast<long>(from_east) - (name[1] == 'D' ? 1 : 0));
}

std::optional<Time> parse_date(std::string_view text) {
  constexpr std::size_t kMaxDateBytes = 80;
  const std::string date(
      text.substr(ascii::skip(text, 0, [](char c) { return !ascii::is_digit(c); }), kMaxDateBytes));
  for (const char* format :
       {"%d %b %Y %T", "%d %b %Y %R", "%d %b %y %T", "%d %b %y %R", "%Y-%m-%d %T", "%Y-%m-%dT%T"}) {
    constexpr int kFirstYear = 1970 - 1900;
    std::tm parsed{};
    const char* zone = strptime(date.c_str(), format, &parsed);
    if (zone != nullptr && parsed.tm_year >= kFirstYear)
      return Time(Duration(timegm(&parsed) - zone_offset(zone)));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Time> arrival_time(const Message& message) {
  const std::string_view received = message.header("received");
  if (const std::size_t at = received.rfind(';'); at != std::string_view::npos) {
    if (const auto time = parse_date(received.substr(at))) return time;
  }
  return parse_date(message.header("date"));
}

}  // namespace thresher
