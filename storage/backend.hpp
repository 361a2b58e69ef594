#pragma once

#include <memory>

#include "storage/sql.hpp"

namespace thresher {

enum class Access {
  existing,  ///< A database that is not there is an error.
  inspect,   ///< Like `existing`, but one of an earlier release is read through a converted copy, not
             ///< migrated.
  create,
  archive,  ///< Creates a copy that is written once, and can then be read from a read-only place.
};

constexpr bool may_create(Access access) {
  return access == Access::create || access == Access::archive;
}

enum class Mode {
  read,    ///< Sees one moment throughout, and holds nobody up.
  write,   ///< One at a time across all processes and hosts. On disk once committed.
  append,  ///< For history: it never changes the model, and a power cut may undo it.
};

/// What differs between SQLite and PostgreSQL. Statements use the SQL that both share, with $1, $2...
/// for parameters. Every failure throws an Error that names the database and never its password.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual void begin(Mode mode) = 0;
  virtual void commit() = 0;
  virtual void rollback() noexcept = 0;

  /// See `Transaction::claim_maintenance`.
  virtual bool claim_maintenance() = 0;

  /// For a write transaction: waits for the append transactions that have read this table, and keeps new ones
  /// from reading it until this one ends.
  virtual void wait_for_appenders(std::string_view /*table*/) {}

  /// Runs `sql` `runs` times, each with its share of `values`.
  virtual void run(std::string_view sql, std::span<const Value> values, std::size_t runs,
                   const RowHandler& on_row) = 0;

  virtual std::vector<std::string> table_names() = 0;
  /// Readies a database that is empty, or known to be ours, for writing beside readers.
  virtual void prepare_for_writing() {}
  /// Whether it is a file as `Access::archive` leaves it, which nobody has readied for writing since.
  virtual bool is_archive() { return false; }
  virtual std::string_view type_name(ColumnType type) const = 0;
  /// The SQL condition that each word of `words`, which have a space between, is part of `text`.
  virtual std::string holds_words(std::string_view text, std::string_view words) const = 0;

  /// False once the connection is lost, or the file is removed or replaced.
  virtual bool is_current() = 0;
  /// The space that the stored data takes. It is an estimate for a large PostgreSQL database.
  virtual std::int64_t used_bytes() = 0;
  /// The space that it would take if these tables were empty. This is measured, so it may read every page.
  virtual std::int64_t bytes_without(std::span<const Table> tables) = 0;
  /// Hands freed space back. Called outside a transaction.
  virtual void release_space() = 0;
  /// Leaves no deleted bytes in the files, as far as a client can. Called outside a transaction.
  virtual void wipe_deleted() {}
  /// The damage that the database engine can find by itself.
  virtual std::vector<std::string> damage() = 0;
};

}  // namespace thresher
