#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "core/classify/summary.hpp"
#include "service/json.hpp"

namespace thresher {

/// Writes to standard output as it is. Throws if that fails.
void print_text(std::string_view text);
/// Writes one `printable` line to standard output.
void print_line(std::string_view line);
template <class First, class... Rest>
void print_line(fmt::format_string<const First&, const Rest&...> form, const First& first,
                const Rest&... rest) {
  print_line(fmt::format(form, first, rest...));
}
/// Writes one line of JSON to standard output.
void print_json(const Json& json);
/// "Learnt 3 new messages; ..."
void print_lesson_counts(const LessonCounts& counts);
void print_undo_counts(const UndoCounts& counts);
void flush_output();

/// Writes "thresher: ..." to standard error, `printable`, for each line of `lines`.
void print_problem(std::string_view lines);

/// Writes "`done` 12 spam and 30 ham lessons."
void print_totals(std::string_view done, const Totals& totals);

/// "1 message", "2 messages".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace thresher
