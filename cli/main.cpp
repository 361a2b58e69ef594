#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <csignal>

#include "cli/help.hpp"
#include "cli/output.hpp"
#include "config/spelling.hpp"
#include "core/error.hpp"
#include "core/location.hpp"
#include "service/upkeep/migration.hpp"
#include "storage/store.hpp"

namespace thresher {
namespace {

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : all_commands()) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  const auto meant = likely_meant(name, names);
  throw Error(Fault::usage, "there is no command \"" + shown_location(name) + "\"; " +
                                (meant ? "did you mean " + *meant + "?" : "`thresher --help` lists them"));
}

// Nothing if the user asked for help.
std::optional<Invocation> parse_options(const Command& command, const std::vector<std::string>& arguments) {
  CLI::App parser;
  std::vector<std::pair<std::string_view, CLI::Option*>> declared;
  for (const auto* options : {&command.options, &common_options()}) {
    for (const Option& option : *options) {
      const std::string name(option.name);
      CLI::Option* added = option.takes == Option::Takes::nothing
                               ? parser.add_flag(name)->disable_flag_override()
                               : parser.add_option(name)->expected(1);
      if (option.takes >= Option::Takes::many) {
        added->expected(option.takes == Option::Takes::any ? 0 : 1, -1)->allow_extra_args();
      }
      declared.emplace_back(option.name, added->required(option.required));
    }
  }
  try {
    parser.parse(std::vector(arguments.rbegin(), arguments.rend()));  // CLI11 takes them last first.
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    std::string cause = error.what();
    for (const std::string& argument : arguments) {
      if (is_file_location(argument)) continue;
      // The message may quote a database's URL, which may hold a password.
      if (const auto at = cause.find(argument); at != std::string::npos)
        cause.replace(at, argument.size(), shown_location(argument));
    }
    throw Error(Fault::usage, cause + "\nusage: " + synopsis_of(command));
  }
  Invocation::Values values;
  for (const auto& [name, option] : declared) {
    if (option->count() == 0) continue;
    auto& given = values[std::string(name)] = option->results();
    if (option->get_expected_min() == 0) std::erase(given, "");  // CLI11's mark for "no value".
  }
  return Invocation(std::move(values));
}

// The common options may also stand before the verb.
std::vector<std::string>::iterator find_verb(std::vector<std::string>& arguments) {
  auto at = arguments.begin();
  while (at != arguments.end()) {
    const auto& common = common_options();
    const auto name = at->substr(0, at->find('='));
    if (std::ranges::find(common, name, &Option::name) == common.end()) break;
    at += name == *at && at + 1 != arguments.end() ? 2 : 1;
  }
  return at;
}

void run_command(const Command& command, const Invocation& invocation) {
  // The config's database is the live one, even if it is a backup that was copied into place.
  using enum MigrationPolicy::Backups;
  const MigrationPolicy policy([&] { migrate_and_wait(invocation.settings()); },
                               invocation.has("--db") ? leave_unchanged : migrate);
  command.run(invocation);
}

void dispatch(std::vector<std::string> arguments) {
  const auto place = find_verb(arguments);
  if (place == arguments.end()) throw Error(Fault::usage, "name a command; `thresher --help` lists them");
  const std::string verb = *place;
  arguments.erase(place);
  if (verb == "--version") {
    print_text("thresher " THRESHER_VERSION "\n");
  } else if (verb == "--help" || verb == "-h" || verb == "help") {
    const auto topic = find_verb(arguments);
    print_text(topic == arguments.end() ? general_help() : help_for(command_named(*topic)));
  } else {
    const Command& command = command_named(verb);
    if (const auto invocation = parse_options(command, arguments)) return run_command(command, *invocation);
    print_text(help_for(command));
  }
}

}  // namespace
}  // namespace thresher

int main(int count, char** arguments) {
  using namespace thresher;
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  try {
    dispatch({arguments + 1, arguments + count});
    flush_output();
    return 0;
  } catch (const std::exception& error) {
    print_problem(cause_of(error));
    return static_cast<int>(as_error(error).fault());
  }
}
