#include "storage/sqlite/journal.hpp"

#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>
#include <utility>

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

void Journal::attach(sqlite3* database) {
  database_ = database;
  sqlite3_busy_handler(database_, wait_for_lock, nullptr);
}

int Journal::set_up() {
  return change_mode("PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
}

int Journal::change_mode(const char* sql) {
  // Changing the journal mode fails at once, without the busy handler, if another process does so too.
  for (int attempts = 0;; ++attempts) {
    const int status = execute(sql);
    if (status != SQLITE_BUSY || wait_for_lock(nullptr, attempts) == 0) return status;
  }
}

void Journal::leave_log_if_alone() {
  if (was_alone_) give_way();
  sqlite3_busy_handler(database_, nullptr, nullptr);
  without_log_ = was_alone_ = execute("PRAGMA journal_mode = DELETE") == SQLITE_OK;
  sqlite3_busy_handler(database_, wait_for_lock, nullptr);
}

// The turn is a lock on the log, which SQLite itself never locks, and which lasts as long as any connection.
bool Journal::take_turn() {
  if (execute("PRAGMA schema_version") == SQLITE_BUSY)
    return false;  // Reading opens the log, if one is in use.
  LockedFile log(std::fopen(log_path(), "re"));
  for (int attempts = 0; log && flock(fileno(log.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
       ++attempts) {
    if (wait_for_lock(nullptr, attempts) == 0) return false;
  }
  turn_ = std::move(log);
  return true;
}

bool Journal::end_turn() {
  turn_.reset();
  return !std::exchange(without_log_, false) || change_mode("PRAGMA journal_mode = WAL") == SQLITE_OK;
}

void Journal::give_way() {
  std::this_thread::sleep_for(3 * kLockPoll);
}

void Journal::keep_log_short() {
  std::error_code missing;
  const auto bytes = std::filesystem::file_size(log_path(), missing);
  if (!missing && bytes > kLongestLog) empty_log();
}

void Journal::empty_log() {
  sqlite3_busy_timeout(database_, kLogPatienceMilliseconds);
  sqlite3_wal_checkpoint_v2(database_, nullptr, SQLITE_CHECKPOINT_TRUNCATE, nullptr, nullptr);
  sqlite3_busy_handler(database_, wait_for_lock, nullptr);
}

int Journal::execute(const char* sql) {
  return sqlite3_exec(database_, sql, nullptr, nullptr, nullptr);
}

const char* Journal::log_path() const {
  return sqlite3_filename_wal(sqlite3_db_filename(database_, "main"));
}

}  // namespace thresher
