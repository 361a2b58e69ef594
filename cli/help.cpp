#include "cli/help.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace thresher {
namespace {

constexpr std::size_t kHelpWidth = 80;

// Breaks `text` between words. Lines after the first are indented to where the first one starts.
std::string wrapped(std::string_view text, std::size_t indent) {
  std::string lines;
  while (indent + text.size() > kHelpWidth) {
    const auto space = text.rfind(' ', kHelpWidth - indent);
    if (space == std::string_view::npos) break;
    lines.append(text.substr(0, space)).append("\n").append(indent, ' ');
    text.remove_prefix(space + 1);
  }
  return lines.append(text).append("\n");
}

std::string help_row(std::string_view term, std::size_t width, std::string_view meaning) {
  return fmt::format("  {:{}}  {}", term, width, wrapped(meaning, width + 4));
}

}  // namespace

std::string spelling_of(const Option& option) {
  return fmt::format("{}{}{}{}", option.name, option.value.empty() ? "" : " ", option.value,
                     option.takes >= Option::Takes::many ? "..." : "");
}

std::string synopsis_of(const Command& command) {
  std::string synopsis = fmt::format("thresher {}", command.name);
  for (const Option& option : command.options) {
    synopsis += option.required ? " " + spelling_of(option) : " [" + spelling_of(option) + "]";
  }
  return synopsis;
}

std::string help_for(const Command& command) {
  std::string help = fmt::format("Usage: {}\n{}.\n\n", wrapped(synopsis_of(command), 7), command.summary);
  if (!command.details.empty()) help += wrapped(command.details, 0) + "\n";

  auto options = command.options;
  std::ranges::copy(common_options(), std::back_inserter(options));
  std::size_t width = 0;
  for (const Option& option : options) width = std::max(width, spelling_of(option).size());
  help += "Options:\n";
  for (const Option& option : options) help += help_row(spelling_of(option), width, option.help);

  help += "\nExamples:\n";
  for (const auto& [arguments, effect] : command.examples) {
    help += fmt::format("  thresher {}\n      {}", arguments, wrapped(effect, 6));
  }
  return help;
}

std::string general_help() {
  std::string help =
      "Usage: thresher COMMAND [OPTIONS]\n\nA spam filter for Postfix and Sendmail.\n\nCommands:\n";
  std::size_t width = 0;
  for (const Command& command : all_commands()) width = std::max(width, command.name.size());
  for (const Command& command : all_commands()) help += help_row(command.name, width, command.summary);
  return help + "\n`thresher COMMAND --help` gives a command's options and examples.\n";
}

}  // namespace thresher
