#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "scripts/reference/reference.hpp"

namespace thresher {
namespace {

// Starts with a zero-width character, so that a leading dot is not taken for a request.
std::string roff_text(std::string_view prose) {
  std::string text = "\\&";
  bool in_code = false;
  for (const char c : prose) {
    if (c == '`') {
      in_code = !in_code;
      text += in_code ? "\\fB" : "\\fR";
    } else if (c == '\\') {
      text += "\\e";
    } else if (c == '-') {
      text += "\\-";
    } else if (c == '\'') {
      text += "\\(aq";
    } else {
      text += c;
    }
  }
  return text + '\n';
}

std::string in_capitals(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

}  // namespace

std::string man_page_of(const Manual& manual) {
  std::string page = fmt::format(".TH {} {} \"\" \"Thresher {}\"\n.nh\n.ad l\n.SH NAME\n{} \\- {}\n",
                                 in_capitals(manual.name), manual.man_section, THRESHER_VERSION, manual.name,
                                 manual.summary);
  bool among_commands = false;
  for (const Manual::Section& section : manual.sections) {
    if (!std::exchange(among_commands, section.is_command) && section.is_command) page += ".SH COMMANDS\n";
    page += section.is_command ? ".SS " + section.title + '\n' : ".SH " + in_capitals(section.title) + '\n';
    if (!section.synopsis.empty()) page += roff_text('`' + section.synopsis + '`') + ".PP\n";
    if (!section.prose.empty()) page += roff_text(section.prose);
    for (const auto* list : {&section.entries, &section.examples}) {
      if (list == &section.examples && !list->empty()) page += ".PP\nFor example:\n";
      for (const auto& [term, note, meaning] : *list) {
        page += ".TP\n" +
                roff_text(note.empty() ? fmt::format("`{}`", term) : fmt::format("`{}` ({})", term, note));
        page += roff_text(meaning);
      }
    }
  }
  return page + ".SH SEE ALSO\n" + roff_text(manual.see_also);
}

}  // namespace thresher
