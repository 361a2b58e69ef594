#pragma once

#include <functional>
#include <string_view>

#include "mailbox/descriptor.hpp"

namespace thresher {

/// Opens a directory, as a place only, and follows no symbolic link on the way. On failure the result
/// is empty and errno says why; a link gives ENOTDIR.
Descriptor open_directory(std::string_view absolute_path);

enum class FileKind { file, directory, link, other };

/// Visits all but "." and "..". Returns 0, or the errno that stopped it.
int list_directory(const Descriptor& directory, const std::function<void(const char*, FileKind)>& visit);

/// Whether other hosts can change it behind the kernel's back.
bool is_on_network(const Descriptor& directory);

/// Whether a failure only means that there is nothing to read.
bool is_absence(int error_number);

}  // namespace thresher
