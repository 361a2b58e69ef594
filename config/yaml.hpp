#pragma once

#include <yaml-cpp/yaml.h>

#include <string_view>
#include <vector>

namespace thresher {

/// The documents in a file as people save it. Throws `YAML::Exception`.
std::vector<YAML::Node> yaml_documents(std::string_view text);

}  // namespace thresher
