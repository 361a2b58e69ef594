#include "config/quantity.hpp"

#include <fmt/chrono.h>

#include <array>
#include <charconv>
#include <cmath>
#include <ctime>
#include <span>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

struct Unit {
  std::string_view name;
  std::string_view long_name;
  std::int64_t size;
};

constexpr std::array kTimeUnits{Unit{"w", "week", 604800}, Unit{"d", "day", 86400}, Unit{"h", "hour", 3600},
                                Unit{"m", "minute", 60}, Unit{"s", "second", 1}};
constexpr std::array kSizeUnits{Unit{"TB", "TiB", 1LL << 40}, Unit{"GB", "GiB", 1 << 30},
                                Unit{"MB", "MiB", 1 << 20}, Unit{"KB", "KiB", 1 << 10}};
constexpr int kFirstYearOfTm = 1900;
constexpr std::chrono::year kFirstYearOfClock{1970};
constexpr double kLargestSize = 1e15;
constexpr double kLongestDuration = 50 * 365.25 * 86400;

Error expected(std::string_view what, std::string_view text) {
  return {Fault::usage, fmt::format("expected {}, not \"{}\"", what, text)};
}

std::int64_t parse_amount(std::string_view text, std::span<const Unit> units, double most,
                          std::string_view form) {
  const std::string lower = ascii::lower(text);
  if (lower == "off" || lower == "0") return 0;
  double number = 0;
  const auto [end, error] = std::from_chars(lower.data(), lower.data() + lower.size(), number);
  const std::string_view name = ascii::trim(end);
  for (const Unit& unit : units) {
    const double amount = number * static_cast<double>(unit.size);
    // "d", "day" and "days"; "G", "GB" and "GiB".
    const bool named =
        name == ascii::lower(unit.name) || (ascii::lower(unit.long_name) + "s").starts_with(name);
    if (error == std::errc() && !name.empty() && named && amount >= 1 && amount <= most)
      return std::llround(amount);
  }
  throw expected(form, text);
}

// strptime reads "01-02-27" as the year 1, and mktime makes 31 February a day in March. Either would have
// `forget --since` take the wrong lessons.
bool is_real_date(const std::tm& parts) {
  const std::chrono::year_month_day date{std::chrono::year(kFirstYearOfTm + parts.tm_year),
                                         std::chrono::month(parts.tm_mon + 1),
                                         std::chrono::day(parts.tm_mday)};
  return date.ok() && date.year() >= kFirstYearOfClock;
}

}  // namespace

double parse_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) {
    throw expected("a number such as 150 or 2.5", text);
  }
  return number;
}

std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < least || count > most) {
    throw expected(fmt::format("a whole number from {} to {}", least, most), text);
  }
  return count;
}

double parse_odds(std::string_view text, Label label) {
  constexpr std::string_view kScore = "score";
  constexpr double kHighestScore = 100;
  if (!ascii::starts_with(text, kScore)) {
    const double odds = parse_number(text);
    if (odds < 1) throw expected("odds of 1 or more (99 for a probability of 0.99), or \"score N\"", text);
    return odds;
  }
  const double score = sign_of(label) * parse_number(ascii::trim(text.substr(kScore.size())));
  if (score < 0 || score > kHighestScore)
    throw expected(fmt::format("a score from 0 to {}", sign_of(label) * kHighestScore), text);
  return std::exp(score);
}

Duration parse_duration(std::string_view text) {
  return Duration(
      parse_amount(text, kTimeUnits, kLongestDuration, "a duration such as 90s, 10m, 12h or 14d, or off"));
}

std::int64_t parse_size(std::string_view text) {
  return parse_amount(text, kSizeUnits, kLargestSize, "a size such as 500MB or 2GB, or off");
}

Time parse_moment(std::string_view text, Time now) {
  const std::string terminated(text);
  for (const char* form : {"%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %T", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%T"}) {
    std::tm parts{.tm_isdst = -1};
    const char* end = strptime(terminated.c_str(), form, &parts);
    if (end == nullptr || !is_real_date(parts)) continue;
    if (*end == '\0') return Time(Duration(std::mktime(&parts)));
    if (std::string_view(end) == "Z") return Time(Duration(timegm(&parts)));
  }
  return now - Duration(parse_amount(text, kTimeUnits, kLongestDuration,
                                     "a time such as 2027-01-31, \"2027-01-31 18:05\" or 3d (ago)"));
}

std::string format_duration(Duration duration) {
  for (const Unit& unit : std::span(kTimeUnits).subspan(1)) {
    if (duration.count() > 0 && duration.count() % unit.size == 0) {
      return fmt::format("{}{}", duration.count() / unit.size, unit.name);
    }
  }
  return "off";
}

std::string format_size(std::int64_t bytes) {
  const Unit* unit = kSizeUnits.data();
  while (bytes < unit->size && unit != &kSizeUnits.back()) ++unit;
  return fmt::format("{:.4g}{}",
                     std::round(10.0 * static_cast<double>(bytes) / static_cast<double>(unit->size)) / 10,
                     unit->name);
}

std::string format_moment(Time time) {
  return fmt::format("{:%F %T}", fmt::localtime(time.time_since_epoch().count()));
}

}  // namespace thresher
