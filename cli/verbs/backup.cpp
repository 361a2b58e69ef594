#include "cli/output.hpp"
#include "cli/transfer_options.hpp"

namespace thresher {
namespace {

int run_backup(const Invocation& invocation) {
  Store store(invocation.settings().database, Access::existing);
  const std::string file = *invocation.value("FILE");
  back_up(store, file, if_existing(invocation));
  print_line("Backed up to " + file + ".");
  return 0;
}

}  // namespace

Command backup_command() {
  return {.name = "backup",
          .summary = "Copy the database to a file, while the daemon runs",
          .details =
              "The copy is an SQLite database, even of PostgreSQL, as of one moment. It holds subjects and "
              "addresses from history, so only its owner can read it.",
          .options = {kReplaceFileOption, {"FILE", "", Option::Takes::one, "Where the copy goes", true}},
          .examples = {{"backup --force /var/backups/thresher.db", "Renew the nightly copy."}},
          .run = run_backup};
}

}  // namespace thresher
