#pragma once

#include <optional>
#include <string>

#include "config/settings.hpp"

namespace thresher {

/// Reads `file`, or else the default config file if there is one, and the files that it names.
Settings load_settings(const std::optional<std::string>& file);

/// Reads nothing from disk. Throws an Error with a line for each mistake: file, line, key and cause.
Settings parse_settings(const std::string& yaml, const std::string& file);

/// The content of a text file that the config names, without a byte order mark. Throws if the file cannot be
/// read, or is over 64 MB.
std::string read_config_file(const std::string& path);

}  // namespace thresher
