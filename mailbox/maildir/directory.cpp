#include "mailbox/maildir/directory.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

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

bool is_on_network(const Descriptor& directory) {
  constexpr std::array<std::uint32_t, 6> kShared{NFS_SUPER_MAGIC,  CIFS_SUPER_MAGIC, SMB2_SUPER_MAGIC,
                                                 CEPH_SUPER_MAGIC, FUSE_SUPER_MAGIC, OCFS2_SUPER_MAGIC};
  struct statfs system {};
  return fstatfs(directory.get(), &system) == 0 &&
         std::ranges::count(kShared, static_cast<std::uint32_t>(system.f_type)) > 0;
}

bool is_absence(int error_number) {
  return error_number == ENOENT || error_number == ENOTDIR || error_number == ELOOP;
}

}  // namespace thresher
