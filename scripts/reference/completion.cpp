#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"
#include "core/text/ascii.hpp"
#include "core/text/shell.hpp"
#include "scripts/reference/reference.hpp"

namespace thresher {
namespace {

constexpr std::string_view kBashScript =
    R"(# Bash completion for thresher. Generated from its table of commands.
_thresher() {{
  local word command='' words='' typed=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case " {names}" in *" $word "*) command=$word && break ;; esac
  done
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in {with_files}) return ;; esac
  case $command in
    '') words='{names}{common}--version' ;;
{cases}  esac
  # With nothing to offer, Bash completes file names.
  [[ -z $command || $typed == -* ]] || words=${{words%%--*}}
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o default -F _thresher thresher
)";

constexpr std::string_view kZshScript = R"(#compdef thresher
# Generated from thresher's table of commands.
local context state state_descr line
local -A opt_args
local -a common=({common})
local -a verbs=({names})
_arguments $common '(- *)--version[Print the version]' '1: :->verb' '*:: :->options' && return
case $state:$words[1] in
  verb:*) _describe command verbs ;;
{cases}esac
)";

bool is_positional(const Option& option) {
  return !option.name.starts_with('-');
}

// Such as "check" in "config check".
bool is_keyword(const Option& option) {
  return ascii::is_lower(option.name.front());
}

// Keywords come before options.
std::string bash_words(const std::vector<Option>& options) {
  std::string words;
  for (const Option& option : options) {
    if (is_keyword(option)) words.insert(0, fmt::format("{} ", option.name));
    if (!is_positional(option)) words += fmt::format("{} ", option.name);
  }
  return words;
}

std::string zsh_specification(const Option& option) {
  const std::string_view value = is_positional(option) ? option.name : option.value;
  const bool is_file =
      value.find("PATH") != std::string_view::npos || value.find("FILE") != std::string_view::npos;
  const std::string action = is_keyword(option) ? fmt::format("({})", option.name) : is_file ? "_files" : " ";
  const bool repeats = option.takes >= Option::Takes::many;
  if (is_positional(option)) return fmt::format("{}:{}:{}", repeats ? "*" : "", value, action);

  std::string help(option.help);
  std::erase_if(help, [](char c) { return c == '[' || c == ']'; });
  const std::string flag = fmt::format("{}{}[{}]", repeats ? "*" : "", option.name, help);
  return value.empty() ? flag : fmt::format("{}:{}:{}", flag, value, action);
}

std::string zsh_specifications(const std::vector<Option>& options) {
  std::string words;
  bool takes_rest = false;
  for (const Option& option : options) {
    words += " " + shell_word(zsh_specification(option));
    takes_rest |= is_positional(option) && option.takes >= Option::Takes::many;
  }
  // The second and later paths of "--spam PATH...".
  const bool has_lists =
      std::ranges::any_of(options, [](const Option& option) { return option.takes >= Option::Takes::many; });
  return has_lists && !takes_rest ? words + " '*:PATH:_files'" : words;
}

}  // namespace

std::string bash_completion() {
  const std::string common = bash_words(common_options()) + "--help ";
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += fmt::format("{} ", command.name);
    cases += fmt::format("    {}) words='{}{}' ;;\n", command.name, bash_words(command.options), common);
  }
  std::string with_files;
  for (const Option& option : common_options())
    with_files += fmt::format("{}{}", with_files.empty() ? "" : "|", option.name);
  return fmt::format(kBashScript, fmt::arg("names", names), fmt::arg("common", common),
                     fmt::arg("cases", cases), fmt::arg("with_files", with_files));
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += "\n  " + shell_word(fmt::format("{}:{}", command.name, command.summary));
    cases +=
        fmt::format("  *:{}) _arguments $common{} ;;\n", command.name, zsh_specifications(command.options));
  }
  return fmt::format(kZshScript, fmt::arg("names", names), fmt::arg("cases", cases),
                     fmt::arg("common", "'--help[Print help]'" + zsh_specifications(common_options())));
}

}  // namespace thresher
