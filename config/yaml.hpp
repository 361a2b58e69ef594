#pragma once

#include <yaml-cpp/yaml.h>

#include <string>
#include <vector>

namespace thresher {

/// Parses the documents in a YAML file. Throws `YAML::Exception`.
std::vector<YAML::Node> yaml_documents(const std::string& text);

}  // namespace thresher
