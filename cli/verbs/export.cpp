#include <iostream>

#include "cli/output.hpp"
#include "cli/transfer_options.hpp"
#include "storage/export_format.hpp"

namespace thresher {
namespace {

int run_export(const Invocation& invocation) {
  Store store(invocation.settings().database, Access::existing);
  const std::string file = invocation.value("FILE").value_or("-");
  if (file == "-") {
    auto snapshot = store.read();
    write_export(snapshot, std::cout);
  } else {
    export_to(store, file, if_existing(invocation));
    print_line("Exported to " + file + ".");
  }
  return 0;
}

}  // namespace

Command export_command() {
  return {.name = "export",
          .summary = "Write the whole database as JSON lines",
          .details = "With `import`, this moves a site between SQLite and PostgreSQL with identical scores.",
          .options = {kReplaceFileOption,
                      {"FILE", "", Option::Takes::one, "Where the export goes; standard output by default"}},
          .examples = {{"export site.jsonl", "Write an export that only you can read."}},
          .run = run_export};
}

}  // namespace thresher
