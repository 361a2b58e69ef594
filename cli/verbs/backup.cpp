// The verbs that copy the whole database: backup, restore, export and import.
#include "service/upkeep/backup.hpp"

#include <fstream>
#include <iostream>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "core/error.hpp"

namespace thresher {
namespace {

constexpr Option kReplaceFileOption{"--force", "", Option::Takes::nothing, "Replace FILE if it exists"};
constexpr Option kReplaceLessonsOption{"--force", "", Option::Takes::nothing,
                                       "Go ahead even though the database holds lessons or lists"};

Existing if_existing(const Invocation& invocation) {
  return invocation.has("--force") ? Existing::replace : Existing::keep;
}

void run_backup(const Invocation& invocation) {
  Store store(invocation.settings().database, Access::existing);
  const std::string file = *invocation.value("FILE");
  back_up(store, file, if_existing(invocation));
  print_line("Backed up to " + file + ".");
}

void run_restore(const Invocation& invocation) {
  Store store(invocation.settings().database, Access::create);
  print_totals("Restored", restore(store, *invocation.value("FILE"), if_existing(invocation)));
}

void run_export(const Invocation& invocation) {
  Store store(invocation.settings().database, Access::existing);
  const std::string file = invocation.value("FILE").value_or("-");
  if (file == "-") {
    export_to(store, std::cout);
  } else {
    export_to(store, file, if_existing(invocation));
    print_line("Exported to " + file + ".");
  }
}

void run_import(const Invocation& invocation) {
  Store store(invocation.settings().database, Access::create);
  const std::string file = *invocation.value("FILE");
  std::ifstream opened;
  if (file == "-") {
    std::ios::sync_with_stdio(false);  // Or std::cin reads a byte at a time.
  } else if (opened.open(file); !opened) {
    throw system_failure("cannot read " + file, errno);
  }
  std::istream& input = file == "-" ? std::cin : opened;
  print_totals("Imported", import_from(store, input, file, if_existing(invocation)));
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

Command export_command() {
  return {.name = "export",
          .summary = "Write the whole database as JSON lines",
          .details = "With `import`, this moves a site between SQLite and PostgreSQL with identical scores.",
          .options = {kReplaceFileOption,
                      {"FILE", "", Option::Takes::one, "Where the export goes; standard output by default"}},
          .examples = {{"export site.jsonl", "Write an export that only you can read."}},
          .run = run_export};
}

Command import_command() {
  return {.name = "import",
          .summary = "Replace the database's content with an export",
          .details =
              "Creates the database if there is none. An export that is cut short or fails its check changes "
              "nothing.",
          .options = {kReplaceLessonsOption,
                      {"FILE", "", Option::Takes::one,
                       "What `thresher export` wrote, or - for standard input", true}},
          .examples = {{"import --db postgresql://thresher@db.example.org/thresher site.jsonl",
                        "Move a site to PostgreSQL."}},
          .run = run_import};
}

}  // namespace thresher
