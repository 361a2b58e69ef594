#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/classify/verdict.hpp"
#include "core/time.hpp"

namespace thresher {

// Amounts as people write them, in the config file and on the command line. Letter case and a space
// before the unit do not matter. Each parser throws an Error that shows the right form.

double parse_number(std::string_view text);
std::int64_t parse_count(std::string_view text, std::int64_t least, std::int64_t most);
/// Odds of 1 or more in favour of a label, or the score that has them, as in "score 8".
double parse_odds(std::string_view text, Label label = Label::spam);
Duration parse_duration(std::string_view text);
std::int64_t parse_size(std::string_view text);
/// A date, a date and time (both in local time, or in UTC before a Z), or a duration before `now`.
Time parse_moment(std::string_view text, Time now);

std::string format_duration(Duration duration);
std::string format_size(std::int64_t bytes);
/// "2027-01-31 18:05:00", in local time.
std::string format_moment(Time time);

}  // namespace thresher
