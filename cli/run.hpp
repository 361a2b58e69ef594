#pragma once

#include <string>
#include <vector>

namespace thresher {

/// Runs the command that `arguments` (without the program's name) ask for. Returns a sysexits code.
int run_command_line(std::vector<std::string> arguments);

}  // namespace thresher
