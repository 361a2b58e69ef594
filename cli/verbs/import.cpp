#include <fstream>
#include <iostream>

#include "cli/output.hpp"
#include "cli/transfer_options.hpp"
#include "core/error.hpp"

namespace thresher {
namespace {

int run_import(const Invocation& invocation) {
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
  return 0;
}

}  // namespace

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
