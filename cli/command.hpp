#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "config/settings.hpp"

namespace thresher {

struct Option {
  enum class Takes { nothing, one, many, any };  ///< `any` is `many`, or none at all.

  std::string_view name;   ///< "--json"; or, without dashes, a positional argument such as "PATH".
  std::string_view value;  ///< What stands for the value in help: "FILE". Empty for flags and positionals.
  Takes takes = Takes::nothing;
  std::string_view help;
  bool required = false;
};

/// What the user typed, by option name.
class Invocation {
 public:
  using Values = std::map<std::string, std::vector<std::string>, std::less<>>;
  explicit Invocation(Values values) : values_(std::move(values)) {}

  bool has(std::string_view option) const { return values_.contains(option); }
  std::optional<std::string> value(std::string_view option) const;
  const std::vector<std::string>& values(std::string_view option) const;
  /// A whole number of 1 or more, or `otherwise` without the option.
  std::size_t count(std::string_view option, std::size_t otherwise) const;

  /// Reads the config file, anew at every call, and applies --db.
  Settings settings() const;
  /// "thresher", with the options that select this installation.
  std::string program() const;

 private:
  Values values_;
};

struct UsageExample {
  std::string_view arguments;  ///< What follows "thresher".
  std::string_view effect;
};

/// A verb, as data: parsing, --help, the reference, man pages and completion all work from this.
struct Command {
  std::string_view name;
  std::string_view summary;  ///< One line, without a full stop.
  std::string_view details;
  std::vector<Option> options;  ///< Beside `common_options()`.
  std::vector<UsageExample> examples;
  void (*run)(const Invocation&);  ///< Throws an Error if it fails.
};

/// Every verb, in the order of --help. A new one goes into cli/verbs/, and into the list in command.cpp.
const std::vector<Command>& all_commands();

/// --config and --db.
const std::vector<Option>& common_options();

inline constexpr Option kJsonOption{"--json", "", Option::Takes::nothing, "Print JSON"};
inline constexpr Option kUserOption{"--user", "USER", Option::Takes::one, "Judge as mail for this user"};
inline constexpr Option kPathsOption{
    "PATH", "", Option::Takes::many,
    "A message file, mbox, Maildir, folder of messages, or - for standard input", true};

}  // namespace thresher
