#include "cli/command.hpp"

#include "config/load.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/location.hpp"
#include "core/text/shell.hpp"

namespace thresher {

#define ENTRY(name) Command name##_command();
#include "verbs.inc"
#undef ENTRY

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
#define ENTRY(name) name##_command(),
#include "verbs.inc"
#undef ENTRY
  };
  return commands;
}

const std::vector<Option>& common_options() {
  static const std::vector<Option> options{
      {"--config", "FILE", Option::Takes::one,
       "The config file; by default /etc/thresher/thresher.yaml, if it exists"},
      {"--db", "FILE", Option::Takes::one,
       "The database, a file or a postgresql:// URL, in place of the config's"}};
  return options;
}

std::optional<std::string> Invocation::value(std::string_view option) const {
  const auto& given = values(option);
  return given.empty() ? std::nullopt : std::optional(given.back());
}

const std::vector<std::string>& Invocation::values(std::string_view option) const {
  static const std::vector<std::string> none;
  const auto found = values_.find(option);
  return found == values_.end() ? none : found->second;
}

std::size_t Invocation::count(std::string_view option, std::size_t otherwise) const {
  constexpr std::int64_t kLargestCount = 1'000'000'000;
  const auto text = value(option);
  try {
    return text ? parse_count(*text, 1, kLargestCount) : otherwise;
  } catch (const Error& error) {
    throw Error(Fault::usage, std::string(option) + ": " + error.what());
  }
}

std::string Invocation::program() const {
  std::string program = "thresher";
  for (const Option& option : common_options()) {
    if (const auto given = value(option.name))
      program += " " + std::string(option.name) + " " + shell_word(shown_location(*given));
  }
  return program;
}

Settings Invocation::settings() const {
  Settings settings = load_settings(value("--config"));
  if (const auto database = value("--db")) {
    if (database->empty()) throw Error(Fault::usage, "--db: the path is empty");
    settings.database = *database;
  }
  return settings;
}

}  // namespace thresher
