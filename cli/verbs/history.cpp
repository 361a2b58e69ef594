#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "platform/clock.hpp"
#include "service/history/search.hpp"
#include "service/json.hpp"

namespace thresher {
namespace {

std::string remarks_on(const ScanRecord& scan) {
  std::string remarks;
  if (!scan.decided_by.empty()) remarks += " (" + scan.decided_by + ")";
  if (!scan.policy.empty()) remarks += " (policy for " + scan.policy + ")";
  if (scan.other_verdict)
    remarks += fmt::format(" (trial; the other filter: {})", name_of(*scan.other_verdict));
  return remarks;
}

void run_history(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  HistoryQuery query{.text = invocation.value("TEXT").value_or("")};
  query.limit = invocation.count("--limit", query.limit);
  if (const auto since = invocation.value("--since")) query.since = parse_moment(*since, now());
  if (const auto verdict = invocation.value("--verdict")) {
    query.verdict = verdict_named(*verdict);
    if (!query.verdict) throw Error(Fault::usage, "--verdict: expected spam, unsure or ham");
  }
  Store store(settings.database, Access::existing);
  const auto records = list_history(store, query);
  for (const ScanRecord& scan : records) {
    if (invocation.has("--json")) {
      print_json(json_of(scan));
      continue;
    }
    print_line("{}  {}  {}  {:6} {:.4f}{}{}  {:2}{}  {}  {}", format_moment(time_of(scan.id)),
               to_string(scan.id), scan.queue_id, name_of(scan.verdict), probability_of(scan.score),
               remarks_on(scan), scan.label ? fmt::format(" (learnt as {})", name_of(*scan.label)) : "",
               scan.language, scan.category.empty() ? "" : " [" + scan.category + "]", scan.sender,
               scan.subject);
  }
  if (records.empty()) {
    print_problem(settings.keep_history == Duration::zero() ? "history.keep is off" : "no message matches");
  }
}

}  // namespace

Command history_command() {
  using enum Option::Takes;
  return {.name = "history",
          .summary = "Search the daemon's recent verdicts",
          .details =
              "Prints a line for each message, newest first: time, id, queue id, verdict, probability, "
              "language, category, sender and subject. If something overruled the classifier, it follows the "
              "probability. JSON adds the recipients and the reasons.",
          .options = {{"--verdict", "VERDICT", one, "Only spam, unsure or ham"},
                      {"--since", "TIME", one, "Only since a date, a time, or 3d (ago)"},
                      {"--limit", "N", one, "At most this many; 50 by default"},
                      kJsonOption,
                      {"TEXT", "", one, "Part of a subject, sender or recipient; or an id or queue id"}},
          .examples = {{"history --verdict spam --since 1h", "List what was marked in the last hour."},
                       {"history billing@example.com", "Find a sender's mail."}},
          .run = run_history};
}

}  // namespace thresher
