#include "mailbox/maildir/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "core/text/split.hpp"

namespace thresher {
namespace {

FileKind kind_of_entry(const Descriptor& directory, const dirent& entry) {
  int type = entry.d_type;
  struct stat status {};
  if (type == DT_UNKNOWN && fstatat(directory.get(), entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
    type = IFTODT(status.st_mode);
  }
  if (type == DT_REG) return FileKind::file;
  if (type == DT_DIR) return FileKind::directory;
  return type == DT_LNK ? FileKind::link : FileKind::other;
}

}  // namespace

// openat2 does this in one call, but systemd's RestrictSUIDSGID forbids it.
Descriptor open_directory(std::string_view absolute_path) {
  constexpr int kFlags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
  Descriptor directory(open("/", kFlags));
  for (const std::string_view name : split(absolute_path, "/")) {
    if (!directory) break;
    directory = Descriptor(openat(directory.get(), std::string(name).c_str(), kFlags));
  }
  return directory;
}

int list_directory(const Descriptor& directory, const std::function<void(const char*, FileKind)>& visit) {
  Descriptor readable(openat(directory.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!readable) return errno;
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(fdopendir(readable.get()), closedir);
  if (!stream) return errno;
  readable.release();
  while (true) {
    errno = 0;
    const dirent* entry = readdir(stream.get());
    if (entry == nullptr) return errno;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") visit(entry->d_name, kind_of_entry(directory, *entry));
  }
}

// An unknown file system counts as remote, because trusting a remote one would miss changes.
bool is_on_local_disk(const Descriptor& directory) {
  constexpr std::uint32_t kZfs = 0x2fc12fc1;
  constexpr std::uint32_t kJfs = 0x3153464a;
  constexpr std::uint32_t kBcachefs = 0xca451a4e;
  constexpr auto kLocal = std::to_array<std::uint32_t>(
      {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, REISERFS_SUPER_MAGIC,
       NILFS_SUPER_MAGIC, TMPFS_MAGIC, RAMFS_MAGIC, OVERLAYFS_SUPER_MAGIC, kZfs, kJfs, kBcachefs});
  struct statfs system {};
  return fstatfs(directory.get(), &system) == 0 &&
         std::ranges::count(kLocal, static_cast<std::uint32_t>(system.f_type)) > 0;
}

DeviceAndInode device_and_inode(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return {};
  return {status.st_dev, status.st_ino};
}

bool is_absence(int error_number) {
  return error_number == ENOENT || error_number == ENOTDIR || error_number == ELOOP;
}

}  // namespace thresher
