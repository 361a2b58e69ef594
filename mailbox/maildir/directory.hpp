#pragma once

#include <sys/types.h>

#include <functional>
#include <string>
#include <string_view>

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

/// Tells one directory from another. Zero for one that cannot be reached.
struct DirectoryIdentity {
  dev_t device = 0;
  ino_t inode = 0;

  bool operator==(const DirectoryIdentity&) const = default;
};

DirectoryIdentity identity_of(const Descriptor& directory);
DirectoryIdentity identity_at(const std::string& path);

/// Whether a failure only means that there is nothing to read.
bool is_absence(int error_number);

}  // namespace thresher
