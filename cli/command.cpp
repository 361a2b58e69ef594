#include "cli/command.hpp"

#include "config/load.hpp"
#include "config/quantity.hpp"
#include "core/error.hpp"
#include "core/location.hpp"
#include "core/text/shell.hpp"

namespace thresher {

// Defined in cli/verbs/.
Command allow_command();
Command author_command();
Command backup_command();
Command block_command();
Command campaigns_command();
Command check_command();
Command classify_command();
Command config_command();
Command doctor_command();
Command erase_command();
Command evaluate_command();
Command explain_command();
Command export_command();
Command forget_command();
Command history_command();
Command hook_command();
Command import_command();
Command lists_command();
Command reload_command();
Command restore_command();
Command retrain_command();
Command serve_command();
Command similar_command();
Command status_command();
Command tokens_command();
Command train_command();
Command trial_command();
Command unlist_command();
Command web_command();

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands{
      allow_command(),    author_command(),   backup_command(),  block_command(),  campaigns_command(),
      check_command(),    classify_command(), config_command(),  doctor_command(), erase_command(),
      evaluate_command(), explain_command(),  export_command(),  forget_command(), history_command(),
      hook_command(),     import_command(),   lists_command(),   reload_command(), restore_command(),
      retrain_command(),  serve_command(),    similar_command(), status_command(), tokens_command(),
      train_command(),    trial_command(),    unlist_command(),  web_command()};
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
