#pragma once

#include <string>

#include "cli/command.hpp"

namespace thresher {

/// "--spam PATH...", "--json", "PATH...".
std::string spelling_of(const Option& option);
/// "thresher train [--spam PATH...] ...", without the common options.
std::string synopsis_of(const Command& command);

std::string help_for(const Command& command);
std::string general_help();

}  // namespace thresher
