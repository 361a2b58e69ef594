#include "service/upkeep/check.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "platform/clock.hpp"
#include "service/health/marking.hpp"
#include "service/health/status.hpp"

namespace thresher {
namespace {

void run_check(const Invocation& invocation) {
  const Settings settings = invocation.settings();
  Store store(settings.database, Access::inspect);
  const auto require_none = [](const std::vector<std::string>& faults, const std::string& advice) {
    for (const std::string& fault : faults) print_problem(fault);
    if (!faults.empty()) throw Error(Fault::bad_data, advice);
  };
  require_none(find_damage(store), "the database is damaged: move it away, then `thresher restore` a backup");
  require_none(check_counts(store), "`thresher retrain` rebuilds the counts from the lessons");
  const auto problem = check_marking(store, settings, invocation.program(), now()).problem;
  const Summary summary = training_state(store).summary;
  print_totals(problem || summary.waiting > 0 ? "There is no damage to" : "All is well with", summary.totals);
  if (summary.waiting > 0) {
    print_line(warning_of_waiting_lessons(summary.waiting) + ".");
    print_line("  " + invocation.program() + " retrain");
  }
  if (!problem) return;
  print_line(problem->text);
  for (const std::string& line : problem->fix) print_line("  " + line);
}

}  // namespace

Command check_command() {
  return {.name = "check",
          .summary = "Verify the database, and its counts against the lessons",
          .details =
              "Changes nothing, and works while the daemon runs. Exits 65 if it finds damage. It also says "
              "if marking fails or lessons wait to be learnt, which leaves the exit code alone.",
          .examples = {{"check", "Check the live database."}, {"check --db backup.db", "Check a backup."}},
          .run = run_check};
}

}  // namespace thresher
