#include "storage/sqlite/write_lock.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "storage/sqlite/log_owner.hpp"

namespace thresher {
namespace {

constexpr std::chrono::milliseconds kLockPoll{2};
constexpr std::chrono::seconds kLockPatience{20};
constexpr int kLogPatienceMilliseconds = 1000;
constexpr std::uintmax_t kLongestLog = 64 << 20;

// SQLite's own handler backs off to 100 ms, and so keeps missing the short gaps between a busy
// writer's transactions.
int wait_for_lock(void* /*context*/, int attempts) {
  std::this_thread::sleep_for(kLockPoll);
  return attempts * kLockPoll < kLockPatience ? 1 : 0;
}

}  // namespace

void WriteLock::attach(sqlite3* database) {
  database_ = database;
  sqlite3_busy_handler(database_, wait_for_lock, nullptr);
}

// Without the busy handler, which would keep new readers out while it waits for the old ones.
int WriteLock::set_up() {
  constexpr const char* kLayout =
      "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL";
  sqlite3_busy_handler(database_, nullptr, nullptr);
  int status = execute(kLayout);
  for (int attempts = 0; status == SQLITE_BUSY && wait_for_lock(nullptr, attempts) != 0; ++attempts)
    status = execute(kLayout);
  sqlite3_busy_handler(database_, wait_for_lock, nullptr);
  return status;
}

// It is a lock on the log file, which SQLite itself never locks, and which lasts as long as any connection.
void WriteLock::acquire() {
  if (held_) return;
  const auto locked = [this] {
    return Error(Fault::try_again, fmt::format("{}: database is locked by another process",
                                               sqlite3_db_filename(database_, "main")));
  };
  // Reading opens the log, if one is in use.
  if (execute("PRAGMA schema_version") == SQLITE_BUSY) throw locked();
  LockedFile log(std::fopen(log_path(), "re"));
  if (!log && errno == ENOENT) return;
  for (int attempts = 0; !log || flock(fileno(log.get()), LOCK_EX | LOCK_NB) != 0; ++attempts) {
    if (const int cause = errno; cause != EWOULDBLOCK)
      throw system_failure(fmt::format("cannot lock {}", log_path()), cause);
    if (wait_for_lock(nullptr, attempts) == 0) throw locked();
  }
  held_ = std::move(log);
  if (!is_log_noted_) is_log_noted_ = note_log_owner(database_);
}

void WriteLock::release() {
  held_.reset();
}

void WriteLock::give_way() {
  std::this_thread::sleep_for(3 * kLockPoll);
}

void WriteLock::keep_log_short() {
  std::error_code missing;
  const auto bytes = std::filesystem::file_size(log_path(), missing);
  if (!missing && bytes > kLongestLog) empty_log();
}

bool WriteLock::empty_log() {
  sqlite3_busy_timeout(database_, kLogPatienceMilliseconds);
  const int status =
      sqlite3_wal_checkpoint_v2(database_, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_handler(database_, wait_for_lock, nullptr);
  return status == SQLITE_OK;
}

int WriteLock::execute(const char* sql) {
  return sqlite3_exec(database_, sql, nullptr, nullptr, nullptr);
}

const char* WriteLock::log_path() const {
  const char* file = sqlite3_db_filename(database_, "main");
  const bool is_temporary = file == nullptr || *file == '\0';
  return is_temporary ? "" : sqlite3_filename_wal(file);
}

}  // namespace thresher
