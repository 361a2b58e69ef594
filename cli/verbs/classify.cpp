#include <fmt/core.h>
#include <unistd.h>

#include "cli/inputs.hpp"
#include "cli/output.hpp"
#include "core/text/printable.hpp"
#include "service/json.hpp"
#include "service/lists/sources.hpp"
#include "service/scanning/model_reader.hpp"
#include "service/sent/records.hpp"

namespace thresher {
namespace {

std::string verdict_line(const std::string& path, const ScanResult& result,
                         const std::optional<CategoryChoice>& choice) {
  return fmt::format("{:6} {:.4f} {}{}\n", name_of(result.verdict), probability_of(result.score),
                     printable(path), choice ? " [" + choice->category + "]" : "");
}

std::string json_line(const std::string& path, const ScanResult& result, const Message& message,
                      const std::optional<CategoryChoice>& choice) {
  Json json = json_of(path, result);
  json.update(json_of_traits(message, choice));
  return to_text(json) + '\n';
}

void run_classify(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  const Audience audience = audience_given(invocation, settings);
  const bool as_json = invocation.has("--json");
  const ModelReader model(settings.database);
  const Correspondence correspondence = correspondence_of(settings.database, audience.users);
  const StoredLists lists(settings.database);
  if (const auto missing = missing_training(model.summary()); !missing.empty()) {
    print_problem("still learning: " + missing);
  }
  Inputs inputs(isatty(STDOUT_FILENO) != 0 ? "" : "Judging");  // At a terminal, the lines show the progress.
  inputs.for_each(invocation.values("PATH"), [&](MailItem& item) -> Finish {
    const TokenizedMessage mail = read_message(item.bytes, model.key(), settings);
    const ScanResult result = judge_message(mail, model, settings, audience, {}, correspondence, &lists);
    const auto choice = model.category_of(mail.message, settings.category_thresholds);
    std::string line = as_json ? json_line(item.path, result, mail.message, choice)
                               : verdict_line(item.path, result, choice);
    return [line = std::move(line)] { print_text(line); };
  });
  inputs.report();
}

}  // namespace

Command classify_command() {
  return {.name = "classify",
          .summary = "Judge messages",
          .details =
              "Prints a line for each message, in input order: the verdict (spam, unsure or ham), the "
              "probability of spam and the path. JSON adds the score, the natural log of the odds of spam. "
              "It also has the language, and the category, which plain output shows in brackets once any is "
              "trained. "
              "Exits 0 whatever the verdicts.",
          .options = {kUserOption, kJsonOption, kPathsOption},
          .examples = {{"classify ~/Maildir", "Judge every message in a Maildir."},
                       {"classify --json - < message.eml", "Judge standard input."}},
          .run = run_classify};
}

}  // namespace thresher
