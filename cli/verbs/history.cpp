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
  for (const std::string& user : overriding_users(scan.opinions))
    remarks += " (" + user + "'s own lesson overrides the admin's)";
  if (scan.other_verdict)
    remarks += fmt::format(" (trial; the other filter: {})", name_of(*scan.other_verdict));
  return remarks;
}

void print_scan(const ScanRecord& scan) {
  const std::string verdict =
      scan.is_judged ? fmt::format("{:6} {:.4f}", name_of(scan.verdict), probability_of(scan.score)) : "-";
  print_line("{}  {}  {}  {:13}{}{}  {:9}  {:2}{}  {} to {}  {}", format_moment(time_of(scan.id)),
             to_string(scan.id), scan.queue_id, verdict, remarks_on(scan),
             scan.label ? fmt::format(" (learnt as {})", name_of(*scan.label)) : "", fate_of(scan),
             scan.language, scan.category.empty() ? "" : " [" + scan.category + "]", whole_sender(scan),
             addresses_used(scan), scan.subject);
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
  const auto [records, hidden] = list_history(store, query);
  for (const ScanRecord& scan : records) {
    if (invocation.has("--json")) {
      print_json(json_of(scan));
    } else {
      print_scan(scan);
    }
  }
  if (hidden > 0) {
    print_problem(fmt::format("--verdict or --since hides {}{} {}", hidden,
                              hidden == kMostHiddenCounted ? " or more" : "",
                              hidden == 1 ? "match" : "matches"));
  } else if (records.empty()) {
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
              "what happened to it, language, category, sender, the addresses that it was sent to, and "
              "subject. If something overruled the classifier, it follows the "
              "probability. JSON adds the client and the reasons.",
          .options =
              {{"--verdict", "VERDICT", one, "Only spam, unsure or ham"},
               {"--since", "TIME", one, "Only since a date, a time, or 3d (ago)"},
               {"--limit", "N", one, "At most this many; 50 by default"},
               kJsonOption,
               {"TEXT", "", one,
                "Words of a subject, sender, recipient or client address; or an id, queue id or Message-ID"}},
          .examples = {{"history --verdict spam --since 1h", "List what was marked in the last hour."},
                       {"history billing@example.com", "Find a sender's mail."}},
          .run = run_history};
}

}  // namespace thresher
