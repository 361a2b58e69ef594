#include "storage/sqlite/log_owner.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "core/error.hpp"
#include "platform/file_status.hpp"
#include "platform/private_file.hpp"
#include "storage/sqlite/write_lock.hpp"

namespace thresher {
namespace {

std::string path_of(sqlite3* database, std::string_view suffix = "") {
  const char* file = sqlite3_db_filename(database, "main");
  return std::string(file == nullptr ? "" : file).append(suffix);
}

std::string identity_of_file(const std::string& path) {
  const auto status = file_status(AT_FDCWD, path.c_str(), 0);
  return status ? std::to_string(status->identity) : "none";
}

// Null if it cannot be had. This kind of lock does not meet the maintenance claim's flock.
LockedFile lock_record(sqlite3* database) {
  LockedFile record(std::fopen(lock_file_of(database).c_str(), "r+e"));
  struct flock whole {};
  whole.l_type = F_WRLCK;
  while (record && fcntl(fileno(record.get()), F_OFD_SETLKW, &whole) != 0) {
    if (errno != EINTR) return nullptr;
  }
  return record;
}

}  // namespace

std::string lock_file_of(sqlite3* database) {
  return path_of(database, ".lock");
}

bool has_moved(sqlite3* database) {
  int moved = 0;
  if (!path_of(database).empty()) sqlite3_file_control(database, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

bool note_log_owner(sqlite3* database) {
  try {
    create_private_file(lock_file_of(database));
  } catch (const Error&) {
    return false;
  }
  const LockedFile record = lock_record(database);
  const std::string line =
      fmt::format("{} {} {}\n", identity_of_file(path_of(database)),
                  identity_of_file(path_of(database, "-wal")), identity_of_file(path_of(database, "-shm")));
  return record && !has_moved(database) &&
         pwrite(fileno(record.get()), line.data(), line.size(), 0) == std::ssize(line);
}

void set_foreign_log_aside(sqlite3* database) {
  const LockedFile record = lock_record(database);
  std::string owner;
  std::string log;
  std::string index;
  if (!record || !(std::ifstream(lock_file_of(database)) >> owner >> log >> index)) return;
  if (owner == identity_of_file(path_of(database))) return;

  // A log that is not the recorded one came along with the new file, and is part of it.
  const std::string log_path = path_of(database, "-wal");
  const std::string index_path = path_of(database, "-shm");
  const auto require = [&](bool done) {
    if (!done && errno != ENOENT)
      throw system_failure("cannot clear away the log of the file that was at " + path_of(database), errno);
  };
  if (log == identity_of_file(log_path))
    require(std::rename(log_path.c_str(), (log_path + ".replaced").c_str()) == 0);
  if (index == identity_of_file(index_path)) require(unlink(index_path.c_str()) == 0);
  require(ftruncate(fileno(record.get()), 0) == 0);
}

}  // namespace thresher
