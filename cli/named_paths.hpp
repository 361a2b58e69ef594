#pragma once

#include "cli/command.hpp"

namespace thresher {

struct NamedPaths {
  std::string name;
  std::vector<std::string> paths;
};

/// Reads an option whose values are NAME=PATH, each with any further paths after it. A name may come
/// again, in any letter case. Throws if a path does not exist.
std::vector<NamedPaths> named_paths(const Invocation& invocation, std::string_view option);

}  // namespace thresher
