#include "cli/output.hpp"
#include "cli/transfer_options.hpp"

namespace thresher {
namespace {

int run_restore(const Invocation& invocation) {
  Store store(invocation.settings().database, Access::create);
  print_totals("Restored", restore(store, *invocation.value("FILE"), if_existing(invocation)));
  return 0;
}

}  // namespace

Command restore_command() {
  return {.name = "restore",
          .summary = "Replace the database's content with a backup",
          .details =
              "Works while the daemon runs, which switches over within a second. A backup that fails its "
              "check changes nothing.",
          .options = {kReplaceLessonsOption,
                      {"FILE", "", Option::Takes::one, "A file that `thresher backup` wrote", true}},
          .examples = {{"restore --force /var/backups/thresher.db", "Go back to the nightly copy."}},
          .run = run_restore};
}

}  // namespace thresher
