#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "daemon/control.hpp"

namespace thresher {
namespace {

int run_reload(const Invocation& invocation) {
  try {
    ask_daemon(invocation.settings(), "reload");
  } catch (const Error& error) {
    const bool absent = error.fault() == Fault::unavailable;
    throw Error(error.fault(),
                error.what() + std::string(absent ? "\nis the daemon running?" : "\nnothing was reloaded"));
  }
  print_line("The daemon runs with the new config.");
  return 0;
}

}  // namespace

Command reload_command() {
  return {.name = "reload",
          .summary = "Make the running daemon read its config again",
          .details =
              "No connection is dropped. If the new config has a mistake, or changes something that takes "
              "a restart, the old one stays in use. Only root and the daemon's user may reload.",
          .examples = {{"reload", "Apply an edit of /etc/thresher/thresher.yaml."}},
          .run = run_reload};
}

}  // namespace thresher
