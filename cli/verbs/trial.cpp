#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "config/quantity.hpp"
#include "platform/clock.hpp"
#include "service/history/trial.hpp"

namespace thresher {
namespace {

void print_trial_totals(const Json& report) {
  print_line("Of {}, both filters called {} spam, and neither {}.", counted(report["messages"], "message"),
             report["both"].dump(), report["neither"].dump());
  if (report["both"] == 0 && report["only_other"]["messages"] == 0)
    print_line("No mark of the other filter has been seen. `thresher doctor` checks whether it can be.");
  const auto print_columns = [](std::string_view name, const auto& text_of) {
    std::string row;
    for (const char* column : {"messages", "junked", "rescued", "left", "kept", "undecided"})
      row += fmt::format("{:>11}", text_of(column));
    print_line("{:22}{}", name, row);
  };
  print_line("");
  print_columns("Called spam by", std::identity());
  print_columns("Thresher alone", [&](const char* column) { return report["only_thresher"][column].dump(); });
  print_columns("the other filter alone",
                [&](const char* column) { return report["only_other"][column].dump(); });
  print_line("");
  print_line("By users' corrections, Thresher was right about {} and the other filter about {}.",
             report["right"]["thresher"].dump(), report["right"]["other"].dump());
}

void print_disagreement(const Json& message) {
  const auto text = [&](const char* key) { return message[key].get<std::string>(); };
  const std::string right = message["right"].is_null() ? "" : "right=" + text("right");
  print_line("{}  {}  thresher={:6} other={:4}  {:9} {:14}  {}  {}",
             format_moment(time_of(parse_scan_id(text("id")).value_or(ScanId{}))), text("id"),
             text("verdict"), text("other_verdict"), text("outcome"), right, text("sender"), text("subject"));
}

void run_trial(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  TrialQuery query;
  query.limit = invocation.count("--limit", query.limit);
  if (const auto since = invocation.value("--since")) query.since = parse_moment(*since, now());
  Store store(settings.database, Access::existing);
  const Json report = compare_filters(store, settings, query);
  if (invocation.has("--json")) return print_json(report);
  print_line(settings.milter.trial ? "The trial is on, so Thresher marks nothing." : "milter.trial is off.");
  if (report["messages"] == 0) {
    return print_problem(settings.keep_history == Duration::zero() ? "history.keep is off"
                                                                   : "history holds no mail of a trial");
  }
  print_trial_totals(report);
  if (!report["disagreements"].empty()) print_line("");
  for (const Json& message : report["disagreements"]) print_disagreement(message);
}

}  // namespace

Command trial_command() {
  using enum Option::Takes;
  return {
      .name = "trial",
      .summary = "Show where Thresher and the other filter disagreed in a trial",
      .details =
          "With milter.trial, Thresher runs beside another filter and marks nothing. This counts the mail "
          "that "
          "only one of the two called spam, and lists the newest. Users have junked or rescued some of it, "
          "which shows who was right. Mail that they only left in Junk, or read and kept, is counted apart.",
      .options = {{"--since", "TIME", one, "Only since a date, a time, or 3d (ago)"},
                  {"--limit", "N", one, "List at most this many; 20 by default"},
                  kJsonOption},
      .examples = {{"trial --since 7d", "Compare the two filters over the last week."}},
      .run = run_trial};
}

}  // namespace thresher
