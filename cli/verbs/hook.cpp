#include <unistd.h>

#include "cli/command.hpp"
#include "core/error.hpp"
#include "mailbox/reader.hpp"
#include "service/feedback/queue.hpp"

namespace thresher {
namespace {

void run_hook(const Invocation& invocation) {
  MailItem item = read_message_file(STDIN_FILENO, "-");
  if (!item.problem.empty()) throw Error(Fault::bad_data, "standard input: " + item.problem);
  const QueuedMove move{.login = *invocation.value("--user"),
                        .from = invocation.value("--from").value_or(""),
                        .to = *invocation.value("--to"),
                        .home = invocation.value("--home").value_or(""),
                        .message = std::move(item.bytes)};
  if (owner_named(move.login).empty()) throw Error(Fault::usage, "--user: the name is empty");
  enqueue_move(invocation.value("--queue").value_or("/var/spool/thresher"), move);
}

}  // namespace

Command hook_command() {
  using enum Option::Takes;
  return {
      .name = "hook",
      .summary = "Queue a message that a user has moved, for the daemon to learn",
      .details =
          "Dovecot's IMAPSieve runs this as the mail user, with the message on standard input. It "
          "reads neither the config file nor the database.",
      .options = {{"--user", "USER", one, "The user's login", true},
                  {"--to", "FOLDER", one, "Where they put the message", true},
                  {"--from", "FOLDER", one, "Where it was, unless they uploaded it"},
                  {"--home", "DIR", one, "Their home folder, by which their Maildir is recognised"},
                  {"--queue", "DIR", one,
                   "The daemon's feedback.hook_queue; by default /var/spool/thresher"}},
      .examples = {{"hook --user pat@example.org --from INBOX --to Junk < message.eml", "Report a miss."}},
      .run = run_hook};
}

}  // namespace thresher
