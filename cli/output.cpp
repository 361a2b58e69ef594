#include "cli/output.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "core/error.hpp"
#include "core/text/printable.hpp"
#include "core/text/split.hpp"
#include "service/learning/undo.hpp"

namespace thresher {

void print_text(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size()) {
    throw system_failure("cannot write the output", errno);
  }
}

void print_line(std::string_view line) {
  print_text(printable(line) + '\n');
}

void print_json(const Json& json) {
  print_text(to_text(json) + '\n');
}

void print_lesson_counts(const LessonCounts& counts) {
  print_line("Learnt {}; {} relabelled, {} already known.", counted(counts.learnt, "new message"),
             counts.relabelled, counts.known);
  constexpr std::size_t kMostNamed = 10;
  std::size_t named = 0;
  for (const std::string& user : counts.overridden_for) {
    if (named++ == kMostNamed) {
      return print_line("The same holds for {}.",
                        counted(counts.overridden_for.size() - kMostNamed, "more user"));
    }
    print_line("For {}'s mail, their own lesson overrides the admin's, which says the opposite.", user);
  }
}

void print_undo_counts(const UndoCounts& counts) {
  print_line("Took back {}, and restored {}.", counted(counts.forgotten + counts.restored, "lesson"),
             counted(counts.restored, "earlier label"));
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw system_failure("cannot write the output", errno);
}

void print_problem(std::string_view lines) {
  std::fflush(stdout);
  std::string text = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";  // Wipes a progress bar.
  for (const std::string_view line : split(lines, "\n")) text += "thresher: " + printable(line) + '\n';
  std::fputs(text.c_str(), stderr);
}

void print_totals(std::string_view done, const Totals& totals) {
  print_line("{} {} spam and {} ham lessons.", done, totals.spam, totals.ham);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace thresher
