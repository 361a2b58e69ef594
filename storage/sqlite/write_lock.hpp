#pragma once

#include <sqlite3.h>

#include <cstdio>
#include <memory>

namespace thresher {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using LockedFile = std::unique_ptr<std::FILE, FileCloser>;

/// Our own lock on an SQLite database, and the upkeep of the write-ahead log that it guards.
class WriteLock {
 public:
  void attach(sqlite3* database);

  /// Lays out an empty file, and begins to use the log. Returns SQLite's status.
  int set_up();

  /// Every write and checkpoint needs the lock, since before version 3.51.3 SQLite can lose a transaction
  /// that meets another connection's checkpoint. There is none to take while no log is in use.
  void acquire();
  void release();
  /// Pauses for long enough that a waiting writer gets the lock.
  static void give_way();

  /// SQLite starts its log afresh only at a moment when nobody else uses it. Beside a busy daemon that moment
  /// may never come, and a long job would fill the disk.
  void keep_log_short();
  /// Left for next time if a long reader, such as a backup, still needs the log. It then returns false.
  bool empty_log();

 private:
  int execute(const char* sql);
  const char* log_path() const;

  sqlite3* database_ = nullptr;
  LockedFile held_;
  bool is_log_noted_ = false;
};

}  // namespace thresher
