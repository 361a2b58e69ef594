#pragma once

#include <string>

#include "config/settings.hpp"

namespace thresher {

std::string random_token();

/// The token in a file. Throws if it is unreadable, short enough to guess, or would not survive in a link.
std::string read_token(const std::string& path);

/// Where the daemon keeps its present token for `thresher web`.
std::string token_path(const Settings& settings);

/// Replaces the file with one that only this user can read.
void save_token(const std::string& path, const std::string& token);

}  // namespace thresher
