#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "config/quantity.hpp"
#include "service/clock.hpp"
#include "service/status.hpp"

namespace thresher {
namespace {

void print_status_row(std::string_view name, std::string_view text) {
  print_line(fmt::format("{:10} {}", name, text));
}

void print_database_status(const Json& status) {
  const auto number = [](const Json& json) { return json.get<std::int64_t>(); };
  const auto percent = [](const Json& json) { return 100 * json.get<double>(); };
  const auto budget = number(status["size_budget_bytes"]);
  print_status_row("Database", fmt::format("{}, {}{}", status["database"].get<std::string>(),
                                           format_size(number(status["size_bytes"])),
                                           budget > 0 ? " of " + format_size(budget) : ""));
  print_status_row("Learnt", fmt::format("{} spam and {} ham, with {} features", number(status["spam"]),
                                         number(status["ham"]), number(status["features"])));
  if (status["still_learning"].is_string()) {
    print_status_row("", "still learning: " + status["still_learning"].get<std::string>());
  }
  for (const auto& [name, messages] : status["categories"].items()) {
    print_status_row("Category", fmt::format("{}, from {}", name, counted(number(messages), "message")));
  }
  const Json& rates = status["last_30_days"];
  print_status_row("30 days", fmt::format("{} spam, {} unsure, {} ham", number(rates["spam"]),
                                          number(rates["unsure"]), number(rates["ham"])));
  print_status_row("Corrected",
                   fmt::format("false positives: {} ({:.2f}% of good mail); misses: {} ({:.2f}% of spam)",
                               number(rates["false_positives"]), percent(rates["false_positive_rate"]),
                               number(rates["misses"]), percent(rates["miss_rate"])));
}

int run_status(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  Store store(settings.database, Access::existing);
  const Json status = database_status(store, settings, now());
  (invocation.has("--json") ? print_json : print_database_status)(status);
  return 0;
}

}  // namespace

Command status_command() {
  return {.name = "status",
          .summary = "Show what has been learnt and how the filter is doing",
          .details = "Error rates count the verdicts that people have corrected.",
          .options = {kJsonOption},
          .examples = {{"status", "See whether there is enough training."},
                       {"status --json", "The same for a script."}},
          .run = run_status};
}

}  // namespace thresher
