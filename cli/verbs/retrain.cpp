#include "service/learning/retrain.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"

namespace thresher {
namespace {

void run_retrain(const Invocation& invocation) {
  const Totals totals = retrain(invocation.settings().database, Progress("Retraining").reporter());
  print_totals("Rebuilt the model from", totals);
}

}  // namespace

Command retrain_command() {
  return {.name = "retrain",
          .summary = "Rebuild the model from the stored lessons",
          .details =
              "Needs no mail. The daemon goes on judging and learning, and switches to the new model in one "
              "step. Forgotten lessons leave no trace in it.",
          .examples = {{"retrain", "Rebuild the model, and weigh all users' lessons anew."}},
          .run = run_retrain};
}

}  // namespace thresher
