#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"

namespace thresher {
namespace {

void run_config(const Invocation& invocation) {
  if (invocation.value("check") != "check") throw Error(Fault::usage, "usage: thresher config check");
  const Settings settings = invocation.settings();
  print_line(settings.file.empty() ? "There is no config file: the defaults apply."
                                   : settings.file + " is valid.");
}

}  // namespace

Command config_command() {
  return {.name = "config",
          .summary = "Check the config file",
          .details = "Names the file, line and key of every mistake, and exits 78 if there is one.",
          .options = {{"check", "", Option::Takes::one,
                       "Read the config file and the alias map that it names", true}},
          .examples = {{"config check --config new.yaml", "Check a file before you install it."}},
          .run = run_config};
}

}  // namespace thresher
