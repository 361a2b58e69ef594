#include <fmt/core.h>

#include "scripts/reference/reference.hpp"

namespace thresher {
namespace {

std::string markdown_text(std::string_view prose) {
  std::string text;
  bool in_code = false;
  for (const char c : prose) {
    if (c == '`') in_code = !in_code;
    if (c == '|' || (!in_code && (c == '*' || c == '<' || c == '$' || c == '\\'))) text += '\\';
    text += c;
  }
  return text;
}

std::string markdown_table(const std::vector<Manual::Entry>& entries) {
  const bool has_notes = !entries.front().note.empty();
  std::string table = has_notes ? "| Key | Type | Meaning |\n|---|---|---|\n" : "| | Meaning |\n|---|---|\n";
  for (const auto& [term, note, meaning] : entries) {
    table += fmt::format("| {} | {}{} |\n", markdown_text('`' + term + '`'),
                         has_notes ? markdown_text(note) + " | " : "", markdown_text(meaning));
  }
  return table;
}

}  // namespace

std::string markdown_of(const Manual& manual) {
  std::string page =
      fmt::format("# {}\n\n<!-- Written by scripts/update-reference from the code. -->\n", manual.title);
  for (const Manual::Section& section : manual.sections) {
    page += fmt::format("\n## {}\n", section.title);
    if (!section.synopsis.empty()) page += fmt::format("\n```\n{}\n```\n", section.synopsis);
    if (!section.prose.empty()) page += fmt::format("\n{}\n", markdown_text(section.prose));
    if (!section.entries.empty()) page += '\n' + markdown_table(section.entries);
    if (section.examples.empty()) continue;
    page += "\n```sh\n";
    for (const auto& example : section.examples)
      page += fmt::format("# {}\n{}\n", example.meaning, example.term);
    page += "```\n";
  }
  return page;
}

}  // namespace thresher
