#include "platform/private_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "core/error.hpp"

namespace thresher {
namespace {

Error cannot_create(const std::filesystem::path& path, int error_number) {
  return {Fault::cannot_create, system_failure("cannot create " + path.string(), error_number).what()};
}

void create_private_folder(const std::filesystem::path& path) {
  if (access(path.c_str(), F_OK) == 0 || errno != ENOENT) return;
  create_private_folder(path.parent_path());
  if (mkdir(path.c_str(), S_IRWXU | S_IXGRP | S_IXOTH) == 0) {
    give_to_folder_owner(path);
  } else if (errno != EEXIST) {
    throw cannot_create(path, errno);
  }
}

}  // namespace

void give_to_folder_owner(const std::filesystem::path& path) {
  struct stat folder {};
  if (geteuid() != 0 || stat(path.parent_path().c_str(), &folder) != 0 || folder.st_uid == 0) return;
  if (lchown(path.c_str(), folder.st_uid, folder.st_gid) != 0) throw cannot_create(path, errno);
}

bool create_private_file(const std::filesystem::path& path) {
  const auto whole = std::filesystem::absolute(path);
  create_private_folder(whole.parent_path());
  // Made without opening it: closing a descriptor would drop this process's locks on the file.
  if (mknod(whole.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0) != 0) {
    if (errno == EEXIST) return false;
    throw cannot_create(path, errno);
  }
  give_to_folder_owner(whole);
  return true;
}

void flush_to_disk(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int error = descriptor >= 0 && fsync(descriptor) == 0 ? 0 : errno;
  if (descriptor >= 0) close(descriptor);
  if (error != 0) throw system_failure("cannot write " + path.string(), error);
}

}  // namespace thresher
