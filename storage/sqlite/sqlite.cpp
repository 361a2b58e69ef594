#include "storage/sqlite/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <map>
#include <system_error>
#include <utility>

#include "core/error.hpp"
#include "platform/private_file.hpp"
#include "storage/sqlite/log_owner.hpp"
#include "storage/sqlite/write_lock.hpp"
#include "storage/store.hpp"

namespace thresher {
namespace {

struct SqliteRelease {
  void operator()(sqlite3* database) const {
    // A file that was moved away has left its log behind, and gets its newest transactions now or never.
    if (has_moved(database)) sqlite3_wal_checkpoint(database, nullptr);
    sqlite3_close(database);
  }
  void operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }
};

struct SqliteReset {
  void operator()(sqlite3_stmt* statement) const { sqlite3_reset(statement); }
};

class SqliteRow final : public Row {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  bool is_null(int column) const override { return sqlite3_column_type(statement_, column) == SQLITE_NULL; }
  std::int64_t integer(int column) const override { return sqlite3_column_int64(statement_, column); }
  double real(int column) const override { return sqlite3_column_double(statement_, column); }
  std::string_view bytes(int column) const override {
    const auto* data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
  }

 private:
  sqlite3_stmt* statement_;
};

struct SqliteBinder {
  sqlite3_stmt* statement;
  int index;

  // A null pointer would bind NULL rather than an empty value.
  static const char* data_of(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }

  int operator()(std::monostate /*null*/) const { return sqlite3_bind_null(statement, index); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(double number) const { return sqlite3_bind_double(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, data_of(text), text.size(), SQLITE_STATIC, SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, data_of(blob.bytes), blob.bytes.size(), SQLITE_STATIC);
  }
};

// LIKE takes several times as long.
void sql_holds_words(sqlite3_context* context, int /*count*/, sqlite3_value** arguments) {
  const auto argument = [&](int index) {
    const auto* data = static_cast<const char*>(sqlite3_value_blob(arguments[index]));
    return std::string_view(data, sqlite3_value_bytes(arguments[index]));
  };
  const std::string_view text = argument(0);
  const std::string_view words = argument(1);
  const auto word_at = [&](std::size_t at) { return words.substr(at, words.find(' ', at) - at); };
  const auto lacks = [&](std::string_view word) {
    return text.empty() || memmem(text.data(), text.size(), word.data(), word.size()) == nullptr;
  };
  // The word that ruled out the last row is tried first, so that words which every row has cost nothing.
  thread_local std::size_t last_lacked = 0;
  if (last_lacked < words.size() && lacks(word_at(last_lacked))) return sqlite3_result_int(context, 0);
  for (std::size_t at = 0; at < words.size(); at += word_at(at).size() + 1) {
    if (at == last_lacked || !lacks(word_at(at))) continue;
    last_lacked = at;
    return sqlite3_result_int(context, 0);
  }
  sqlite3_result_int(context, 1);
}

class Sqlite final : public Backend {
 public:
  // With an empty `file` the database is temporary.
  Sqlite(std::string name, std::filesystem::path file) : name_(std::move(name)), file_(std::move(file)) {
    // Memory statistics take a process-wide lock on every allocation.
    [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(file_.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    database_.reset(opened);
    check(status);
    if (!file_.empty()) set_foreign_log_aside(opened);
    require_in_place();
    write_lock_.attach(opened);
    check(sqlite3_create_function(opened, "holds_words", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, nullptr,
                                  sql_holds_words, nullptr, nullptr));
    execute("PRAGMA trusted_schema = OFF; PRAGMA journal_size_limit = 4194304; PRAGMA temp_store = MEMORY");
  }

  void begin(Mode mode) override {
    writing_ = mode == Mode::write;
    if (mode == Mode::read) return execute("BEGIN");
    // Lessons are flushed to disk, and overwritten when they are forgotten. History need be neither.
    execute(writing_ ? "PRAGMA synchronous = EXTRA; PRAGMA secure_delete = ON"
                     : "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST");
    try {
      write_lock_.acquire();
      execute("BEGIN EXCLUSIVE");  // With a log, this keeps out only writers.
      write_lock_.acquire();       // Again, since another connection may have switched to a log.
    } catch (...) {
      rollback();
      throw;
    }
  }

  void commit() override {
    if (sqlite3_txn_state(database_.get(), nullptr) == SQLITE_TXN_WRITE) require_in_place();
    execute("COMMIT");
    if (std::exchange(writing_, false)) write_lock_.keep_log_short();
    release_locks();
  }

  void rollback() noexcept override {
    sqlite3_exec(database_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    release_locks();
  }

  // A file of its own: closing a second descriptor of the database would drop SQLite's locks on it.
  bool claim_maintenance() override {
    if (file_.empty()) return true;
    const std::string path = lock_file_of(database_.get());
    create_private_file(path);
    maintenance_.reset(std::fopen(path.c_str(), "re"));
    if (!maintenance_) throw system_failure("cannot open " + path, errno);
    return flock(fileno(maintenance_.get()), LOCK_EX | LOCK_NB) == 0;
  }

  void run(std::string_view sql, std::span<const Value> values, std::size_t runs,
           const RowHandler& on_row) override {
    sqlite3_stmt* statement = prepared(sql);
    const std::size_t width = values.size() / runs;
    for (std::size_t run = 0; run < runs; ++run) {
      const std::unique_ptr<sqlite3_stmt, SqliteReset> reset(statement);
      for (std::size_t i = 0; i < width; ++i) {
        check(std::visit(SqliteBinder{statement, static_cast<int>(i + 1)}, values[run * width + i].held));
      }
      int status = 0;
      while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
        if (on_row) on_row(SqliteRow(statement));
      }
      if (status != SQLITE_DONE) check(status);
    }
  }

  std::vector<std::string> table_names() override {
    return texts("SELECT name FROM sqlite_schema WHERE type = 'table'");
  }

  void prepare_for_writing() override {
    if (is_archive()) check(write_lock_.set_up());
  }

  bool is_archive() override { return texts("PRAGMA journal_mode").at(0) != "wal"; }

  std::string_view type_name(ColumnType type) const override {
    constexpr std::array<std::string_view, 4> kNames{"INTEGER", "REAL", "TEXT", "BLOB"};
    return kNames.at(static_cast<std::size_t>(type));
  }

  std::string holds_words(std::string_view text, std::string_view words) const override {
    return fmt::format("holds_words({}, {})", text, words);
  }

  bool is_current() override { return !failed_ && !has_moved(database_.get()); }

  std::int64_t used_bytes() override {
    std::int64_t bytes = 0;
    run("SELECT (page_count - freelist_count) * page_size "
        "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
        {}, 1, [&](const Row& row) { bytes = row.integer(0); });
    return bytes;
  }

  // An empty table or index keeps its root page.
  std::int64_t bytes_without(std::span<const Table> tables) override {
    std::int64_t bytes = used_bytes();
    for (const Table& table : tables) {
      run("SELECT SUM(pgsize - pgsize / pageno) FROM dbstat "
          "WHERE aggregate = TRUE AND name IN (SELECT name FROM sqlite_schema WHERE tbl_name = $1)",
          std::array{Value(table.name)}, 1, [&](const Row& row) { bytes -= row.integer(0); });
    }
    return bytes;
  }

  void release_space() override {
    // In steps, so that other writers get their turn and the log stays short.
    while (texts("PRAGMA freelist_count").at(0) != "0") {
      Transaction transaction(*this, Mode::write);
      execute("PRAGMA incremental_vacuum(500)");
      transaction.commit();
      WriteLock::give_way();
      if (texts("PRAGMA auto_vacuum").at(0) == "0") break;
    }
    write_lock_.acquire();
    write_lock_.empty_log();
    release_locks();
  }

  // Even with secure_delete, rows that have moved between pages leave copies behind. The file's copy is made
  // on disk, since it may not fit in memory.
  void wipe_deleted() override {
    constexpr std::chrono::seconds kPatienceWithReaders{20};
    write_lock_.acquire();
    const int status =
        sqlite3_exec(database_.get(), "PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY", nullptr,
                     nullptr, nullptr);
    release_locks();
    check(status);
    const auto end = std::chrono::steady_clock::now() + kPatienceWithReaders;
    while (std::chrono::steady_clock::now() < end) {
      write_lock_.acquire();
      const bool is_empty = write_lock_.empty_log();
      release_locks();
      if (is_empty) return;
      WriteLock::give_way();
    }
    throw Error(
        Fault::try_again,
        name_ + " keeps deleted data while a long reader, such as a backup, runs; try again after it");
  }

  std::vector<std::string> damage() override {
    auto found = texts("PRAGMA integrity_check(10)");
    std::erase(found, "ok");
    return found;
  }

 private:
  void require_in_place() {
    if (has_moved(database_.get()))
      throw Error(Fault::try_again, name_ + " was removed or replaced meanwhile");
  }

  void release_locks() noexcept {
    maintenance_.reset();
    write_lock_.release();
  }

  void execute(const char* sql) { check(sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

  std::vector<std::string> texts(std::string_view sql) {
    std::vector<std::string> found;
    run(sql, {}, 1, [&](const Row& row) { found.emplace_back(row.bytes(0)); });
    return found;
  }

  sqlite3_stmt* prepared(std::string_view sql) {
    if (const auto known = statements_.find(sql); known != statements_.end()) return known->second.get();
    std::string numbered(sql);
    std::ranges::replace(numbered, '$', '?');
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v3(database_.get(), numbered.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement,
                             nullptr));
    return statements_.emplace(sql, statement).first->second.get();
  }

  void check(int status) {
    if (status == SQLITE_OK) return;
    failed_ = true;
    const auto failure = [&](Fault fault, std::string_view advice) {
      return Error(fault, fmt::format("{}: {}{}", name_, sqlite3_errmsg(database_.get()), advice));
    };
    switch (status) {
      case SQLITE_NOTADB:
        throw Error(Fault::bad_data, name_ + " is not a Thresher database, or its start is damaged");
      case SQLITE_CORRUPT:
        throw failure(Fault::bad_data, "; move it away, then `thresher restore` a backup or train again");
      case SQLITE_CONSTRAINT:
      case SQLITE_MISMATCH:
        throw failure(Fault::bad_data, "");
      case SQLITE_BUSY:
      case SQLITE_LOCKED:
        throw failure(Fault::try_again, " by another process");
      case SQLITE_READONLY:
      case SQLITE_PERM:
      case SQLITE_CANTOPEN:
        // Readers too write the files beside the database.
        for (const auto& needed : {file_, file_.parent_path()}) {
          if (!file_.empty() && access(needed.c_str(), W_OK) != 0)
            throw system_failure("cannot write " + needed.string(), errno);
        }
        [[fallthrough]];
      case SQLITE_IOERR:
        throw failure(Fault::io,
                      ": " + std::generic_category().message(sqlite3_system_errno(database_.get())));
      default:
        throw failure(Fault::io, "");
    }
  }

  std::string name_;
  std::filesystem::path file_;
  bool failed_ = false;
  bool writing_ = false;
  LockedFile maintenance_;
  std::unique_ptr<sqlite3, SqliteRelease> database_;
  WriteLock write_lock_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, SqliteRelease>, std::less<>> statements_;
};

}  // namespace

std::unique_ptr<Backend> open_sqlite(const std::string& path, Access access) {
  if (may_create(access)) create_private_file(path);
  if (::access(path.c_str(), R_OK) != 0) {
    if (errno != ENOENT) throw system_failure("cannot open the database " + path, errno);
    throw Error(Fault::no_input, "there is no database at " + path + ": `thresher train` creates one");
  }
  return std::make_unique<Sqlite>(path, std::filesystem::absolute(path));
}

std::unique_ptr<Backend> open_temporary_sqlite(const std::string& name) {
  return std::make_unique<Sqlite>(name, "");
}

}  // namespace thresher
