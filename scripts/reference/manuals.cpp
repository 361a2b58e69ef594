#include <fmt/core.h>

#include <algorithm>

#include "cli/help.hpp"
#include "config/settings.hpp"
#include "core/error.hpp"
#include "scripts/reference/reference.hpp"

namespace thresher {
namespace {

std::vector<Manual::Entry> entries_for(const std::vector<Option>& options) {
  std::vector<Manual::Entry> entries;
  entries.reserve(options.size());
  for (const Option& option : options)
    entries.push_back({.term = spelling_of(option), .meaning = std::string(option.help)});
  return entries;
}

Manual::Section section_for(const Command& command) {
  Manual::Section section{
      .title = std::string(command.name),
      .is_command = true,
      .synopsis = synopsis_of(command),
      .prose = fmt::format("{}.{}{}", command.summary, command.details.empty() ? "" : " ", command.details),
      .entries = entries_for(command.options)};
  for (const auto& [arguments, effect] : command.examples) {
    section.examples.push_back(
        {.term = fmt::format("thresher {}", arguments), .meaning = std::string(effect)});
  }
  return section;
}

Manual::Section exit_status_section() {
  const auto entry = [](Fault fault, const char* meaning) {
    return Manual::Entry{.term = std::to_string(static_cast<int>(fault)), .meaning = meaning};
  };
  return {.title = "Exit status",
          .prose = "Success is 0, whatever the verdict. Failures have the codes of sysexits.h.",
          .entries = {entry(Fault::usage, "The command line is wrong"),
                      entry(Fault::bad_data, "The input or the database is damaged"),
                      entry(Fault::no_input, "A file, message or database is not there"),
                      entry(Fault::unavailable, "The daemon or the database cannot be reached"),
                      entry(Fault::internal, "A bug in Thresher"),
                      entry(Fault::cannot_create, "A file cannot be created"),
                      entry(Fault::io, "Reading or writing failed"),
                      entry(Fault::try_again, "Something is busy; try again"),
                      entry(Fault::permission, "This user may not do that"),
                      entry(Fault::config, "The config is wrong")}};
}

Manual::Section format_section() {
  return {.title = "Format",
          .prose = fmt::format(
              "Thresher reads the YAML file `{}`, or the one given with `--config`, and works without "
              "any. A dot in a key stands for a level of the file: `thresholds.bad` is "
              "`thresholds: {{bad: 200}}`. `thresher config check` names every mistake, and "
              "`thresher reload` applies a change to the running daemon.",
              kDefaultConfigFile),
          .entries = {{.term = "duration", .meaning = "`90s`, `10m`, `12h`, `14d`, or `off`"},
                      {.term = "size", .meaning = "`500MB`, `2GB`, or `off`"},
                      {.term = "odds",
                       .meaning = "A number of 1 or more, such as `150`, or the same as a score: `score 5`. "
                                  "For `thresholds.good`, scores are 0 or lower"},
                      {.term = "path", .meaning = "A relative one starts from the config file's folder"},
                      {.term = "list", .meaning = "`[first, second]`; it replaces the default list"}}};
}

}  // namespace

Manual command_manual() {
  Manual manual{.title = "Commands",
                .name = "thresher",
                .summary = "spam filter for Postfix and Sendmail",
                .see_also = "thresher.yaml(5), postconf(5)"};
  manual.sections.push_back(
      {.title = "Synopsis",
       .synopsis = "thresher COMMAND [OPTIONS]",
       .prose = "Every command takes these options and `--help`, and works without a config file.",
       .entries = entries_for(common_options())});
  for (const Command& command : all_commands()) manual.sections.push_back(section_for(command));
  manual.sections.push_back(exit_status_section());
  return manual;
}

Manual configuration_manual() {
  Manual manual{.title = "Configuration",
                .name = "thresher.yaml",
                .man_section = 5,
                .summary = "settings of the Thresher spam filter",
                .see_also = "thresher(1)",
                .sections = {format_section()}};
  Settings defaults;
  for (const Setting& setting : settings_table(defaults)) {
    const auto dot = setting.key.find('.');
    const std::string title(dot == std::string_view::npos ? "General" : setting.key.substr(0, dot));
    auto section = std::ranges::find(manual.sections, title, &Manual::Section::title);
    if (section == manual.sections.end()) section = manual.sections.insert(section, {.title = title});
    const bool is_unset = setting.value.empty() || setting.value == "[]" || setting.value == "{}";
    section->entries.push_back(
        {.term = std::string(setting.key),
         .note = is_unset ? setting.type : fmt::format("{}; default `{}`", setting.type, setting.value),
         .meaning = std::string(setting.help)});
  }
  return manual;
}

}  // namespace thresher
