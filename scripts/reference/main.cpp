// Writes the references, man pages and shell completions into the current folder.
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "scripts/reference/reference.hpp"

int main() {
  using namespace thresher;
  const Manual commands = command_manual();
  const Manual configuration = configuration_manual();
  const std::pair<const char*, std::string> files[]{
      {"commands.md", markdown_of(commands)}, {"configuration.md", markdown_of(configuration)},
      {"thresher.1", man_page_of(commands)},  {"thresher.yaml.5", man_page_of(configuration)},
      {"thresher.bash", bash_completion()},   {"_thresher", zsh_completion()}};
  for (const auto& [name, content] : files) {
    if (std::ofstream(name) << content << std::flush) continue;
    std::perror(name);
    return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}
