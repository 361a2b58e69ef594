#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdint>
#include <optional>

namespace thresher {

struct FileStatus {
  /// It outlasts a rename and a reboot, and a file that is made in this one's place has another.
  std::int64_t identity = 0;
  std::optional<std::chrono::nanoseconds> born;  ///< Not every file system records it.
  std::chrono::nanoseconds modified{};
  std::chrono::nanoseconds changed{};  ///< A rename or a new link counts too.
};

/// Takes what `statx` takes. Empty if the file cannot be reached.
inline std::optional<FileStatus> file_status(int directory, const char* path, int flags) {
  struct statx file {};
  if (statx(directory, path, flags, STATX_INO | STATX_BTIME | STATX_MTIME | STATX_CTIME, &file) != 0)
    return std::nullopt;
  const auto since_epoch = [](statx_timestamp time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  FileStatus status{.identity = static_cast<std::int64_t>(file.stx_ino),
                    .modified = since_epoch(file.stx_mtime),
                    .changed = since_epoch(file.stx_ctime)};
  if ((file.stx_mask & STATX_BTIME) != 0) {
    status.born = since_epoch(file.stx_btime);
    status.identity ^= status.born->count();  // Inode numbers are used again.
  }
  return status;
}

}  // namespace thresher
