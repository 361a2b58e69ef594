#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// The name of the group that this process runs as.
std::string own_group();

/// The command that lets this process read all below `path`, now and in future.
std::string command_to_read(std::string_view path);
/// The command that lets this process pass through `path`.
std::string command_to_enter(std::string_view path);

}  // namespace thresher
