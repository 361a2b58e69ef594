#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"
#include "daemon/control.hpp"

namespace thresher {
namespace {

std::string advice_after(Fault fault) {
  if (fault == Fault::try_again) return "the log tells whether it has reloaded";
  if (fault != Fault::unavailable) return "nothing was reloaded";
  // These two settings decide where the control socket is, so after a change it is sought in the wrong place.
  return "is the daemon running? A change to `database` or `state_folder` takes a restart";
}

void run_reload(const Invocation& invocation) {
  try {
    ask_daemon(invocation.settings(), "reload");
  } catch (const Error& error) {
    throw Error(error.fault(), error.what() + ('\n' + advice_after(error.fault())));
  }
  print_line("The daemon runs with the new config.");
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
