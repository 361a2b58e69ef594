#include <fmt/format.h>

#include <cmath>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/explain/explanation.hpp"
#include "service/history/search.hpp"
#include "service/json.hpp"
#include "service/lists/sources.hpp"
#include "service/scanning/model_reader.hpp"
#include "service/sent/records.hpp"

namespace thresher {
namespace {

constexpr std::int64_t kReasonsExplained = 15;

std::string odds_in_words(double score) {
  const double odds = std::exp(std::abs(score));
  const std::string times = odds > 1e6 ? "over a million" : fmt::format("{:.{}f}", odds, odds < 10 ? 1 : 0);
  return fmt::format("{} times likelier to be {}", times,
                     score > 0 ? "spam than good mail" : "good mail than spam");
}

void print_explanation(const std::string& name, const ScanResult& result) {
  const Policy& policy = result.policy;
  print_line("{}: {} (probability {:.4f}, score {:.2f})", name, name_of(result.verdict),
             probability_of(result.score), result.score);
  const Explanation explanation =
      explanation_of(result.verdict, rounded_totals(result.totals, result.score), result.decided_by);
  print_line(explanation.sentence);
  if (!result.still_learning.empty()) {
    print_line("Thresher is still learning: " + result.still_learning + ".");
  } else if (result.decided_by.empty()) {
    print_line("It is {}; spam takes odds of {}, and ham {}.", odds_in_words(result.score),
               describe_odds(policy.thresholds.bad), describe_odds(policy.thresholds.good, Label::ham));
  }
  if (!policy.name.empty()) print_line("The policy for {} applies.", policy.name);
  if (result.action != Action::deliver) print_line("Action: {}.", name_of(result.action));
  print_line("These add up to the score. Plus is a sign of spam, and minus of good mail:");
  for (const auto& [topic, weight, examples] : explanation.totals) {
    print_line("  {:+6.2f}  {}{}{}", weight, topic.heading, examples.empty() ? "" : ": ",
               fmt::to_string(fmt::join(examples, "; ")));
  }
}

void print_reasons(std::span<const NamedReason> reasons) {
  print_line("The strongest features:");
  for (const auto& [feature, weight] : reasons) print_line("  {:+6.2f}  {}", weight, feature);
}

void explain_scan(const Invocation& invocation, const Settings& settings) {
  Store store(settings.database, Access::existing);
  const ScanRecord scan = scan_with_id(store, *invocation.value("--id"));
  if (invocation.has("--json")) return print_json(json_of(scan));
  print_line("{}, from {}: {}", format_moment(time_of(scan.id)), whole_sender(scan), scan.subject);
  const auto own = settings.recipients.find(scan.policy);
  Policy policy = own == settings.recipients.end() ? settings.policy : own->second;
  policy.name = scan.policy;
  print_explanation(to_string(scan.id), {.score = scan.score,
                                         .verdict = scan.verdict,
                                         .totals = scan.totals,
                                         .decided_by = scan.decided_by,
                                         .policy = policy,
                                         .action = scan.action.value_or(Action::deliver)});
}

void explain_paths(const Invocation& invocation, const Settings& settings) {
  const Audience audience = audience_given(invocation, settings);
  const auto top = invocation.count("--top", kReasonsExplained);
  const ModelReader model(settings.database);
  const Correspondence correspondence = correspondence_of(settings.database, audience.users);
  const StoredLists lists(settings.database);
  Inputs inputs;
  inputs.for_each(invocation.values("PATH"), [&](MailItem& item) -> Finish {
    const TokenizedMessage mail = read_message(item.bytes, model.key(), settings);
    return [&, path = item.path,
            result = judge_message(mail, model, settings, audience, {true, top}, correspondence, &lists)] {
      if (invocation.has("--json")) return print_json(json_of(path, result));
      if (inputs.messages() > 1) print_line("");
      print_explanation(path, result);
      if (invocation.has("--top")) print_reasons(result.reasons);
    };
  });
  inputs.report();
}

void run_explain(const Invocation& invocation) {
  if (invocation.has("--id") == invocation.has("PATH"))
    throw Error(Fault::usage, "give either a PATH or --id");
  (invocation.has("--id") ? explain_scan : explain_paths)(invocation, invocation.settings());
}

}  // namespace

Command explain_command() {
  using enum Option::Takes;
  return {.name = "explain",
          .summary = "Show a verdict and why it was given",
          .details =
              "Gives a sentence, and totals by topic that add up to the score. A file is judged by today's "
              "model. With --id, the verdict and reasons are those recorded when "
              "the daemon scanned the message.",
          .options = {kUserOption,
                      {"--top", "N", one,
                       "For a file, also list this many of the strongest features; JSON has 15 by default"},
                      {"--id", "ID", one, "A message that the daemon scanned, by id or queue id"},
                      kJsonOption,
                      {"PATH", "", many, kPathsOption.help}},
          .examples = {{"explain message.eml", "Show why a message gets its verdict."},
                       {"explain --id 4Xk9Zp1cVbz9",
                        "Show why the daemon marked the message with this queue id."}},
          .run = run_explain};
}

}  // namespace thresher
