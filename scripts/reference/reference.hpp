#pragma once

#include <string>
#include <vector>

namespace thresher {

/// A manual as data, so that the Markdown and the man page say the same. `Backticks` in prose mark code.
struct Manual {
  struct Entry {
    std::string term;  ///< Code.
    std::string note;  ///< Beside the term: a setting's type and default.
    std::string meaning;
  };
  struct Section {
    std::string title;
    bool is_command = false;  ///< In a man page, "author" and "history" would pass for its own sections.
    std::string synopsis;     ///< Code.
    std::string prose;
    std::vector<Entry> entries;
    std::vector<Entry> examples;
  };

  std::string title;
  std::string name;  ///< Of the man page.
  int man_section = 1;
  std::string summary;
  std::string see_also;
  std::vector<Section> sections;
};

Manual command_manual();
Manual configuration_manual();

std::string markdown_of(const Manual& manual);
std::string man_page_of(const Manual& manual);

std::string bash_completion();
std::string zsh_completion();

}  // namespace thresher
