#include "service/erasure/erase.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "platform/clock.hpp"

namespace thresher {
namespace {

void run_erase(const Invocation& invocation) {
  const Erasure erasure = erase_user(invocation.settings(), *invocation.value("--user"), now(),
                                     Progress("Retraining").reporter());
  print_line("Erased {}: {} and {} in history, and their name from {} more.", erasure.user,
             counted(erasure.lessons, "lesson"), counted(erasure.history.deleted, "message"),
             erasure.history.blanked);
  if (erasure.list_entries > 0)
    print_line("List entries of theirs, or for their addresses: {}.", erasure.list_entries);
  if (!erasure.other_names.empty())
    print_line(
        fmt::format("That includes {}, which only they sent mail as.", fmt::join(erasure.other_names, ", ")));
  print_line("Nothing about them is stored for a day. A mailbox that still exists then is learnt anew.");
  print_line("Earlier backups and exports, the log and the config are unchanged.");
}

}  // namespace

Command erase_command() {
  using enum Option::Takes;
  return {
      .name = "erase",
      .summary = "Remove all that is stored about a user",
      .details =
          "Removes the user's lessons, history, list entries, records of folders and outgoing mail, queued "
          "moves and reports, and name. For a day, running daemons store nothing about them; remove their "
          "mailbox in that "
          "time, or it is learnt anew. It cannot be undone. If it is interrupted, run it again. Exits 66 if "
          "there is no such user.",
      .options = {{"--user", "USER", one, "Their name, address or pseudonym", true}},
      .examples = {{"erase --user pat@example.org", "Erase a user who has left."}},
      .run = run_erase};
}

}  // namespace thresher
