#pragma once

#include <filesystem>

namespace thresher {

/// Does nothing unless the process is root's.
void give_to_folder_owner(const std::filesystem::path& path);

/// Creates an empty file that only its owner can read, and its folder if need be. Returns false, and
/// leaves it alone, if it exists. What root creates belongs to the folder's owner, so that a daemon
/// running as that user can write it.
bool create_private_file(const std::filesystem::path& path);

/// Waits until a file's content, or a folder's list of names, is on disk.
void flush_to_disk(const std::filesystem::path& path);

}  // namespace thresher
