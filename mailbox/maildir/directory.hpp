#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "platform/descriptor.hpp"

namespace thresher {

/// Opens a directory with O_PATH, and follows no symbolic link on the way. On failure the result
/// is empty and errno says why; a link gives ENOTDIR.
Descriptor open_directory(std::string_view absolute_path);

enum class FileKind { file, directory, link, other };

/// Visits all but "." and "..". Returns 0, or the errno that stopped it.
int list_directory(const Descriptor& directory, const std::function<void(const char*, FileKind)>& visit);

/// Whether it is on a file system that only this host's kernel changes, so that inotify sees everything.
bool is_on_local_disk(const Descriptor& directory);

using DeviceAndInode = std::pair<dev_t, ino_t>;
/// Both are zero if the path cannot be reached.
DeviceAndInode device_and_inode(const std::string& path);

/// Whether a failure only means that there is nothing to read.
bool is_absence(int error_number);

}  // namespace thresher
