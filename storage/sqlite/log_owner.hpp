#pragma once

#include <sqlite3.h>

#include <string>

namespace thresher {

// SQLite finds a database's `-wal` and `-shm` by name alone, so it would apply them to any file that is moved
// into the database's place, and corrupt that. The `.lock` file therefore records which files belong
// together.

std::string lock_file_of(sqlite3* database);

/// Whether the file that this connection opened has been removed or replaced.
bool has_moved(sqlite3* database);

/// Records that the log belongs to this connection's file. Call it before writing to the log.
/// Returns false if it could not, as on a full disk.
bool note_log_owner(sqlite3* database);

/// If the log belongs to another file, renames it to `-wal.replaced`. Call it before the first read.
void set_foreign_log_aside(sqlite3* database);

}  // namespace thresher
