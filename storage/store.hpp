#pragma once

#include <memory>
#include <string>

#include "core/time.hpp"
#include "storage/backend.hpp"

namespace thresher {

/// Rolls back unless committed. Only the files in storage/ write SQL; other layers pass it on to them.
class Transaction {
 public:
  Transaction(Backend& backend, Mode mode);
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit();

  void run(std::string_view sql, std::initializer_list<Value> values = {}, const RowHandler& on_row = {});
  /// One round trip for the whole batch. Rows come in the batch's order.
  void run_each(std::string_view sql, const Batch& batch, const RowHandler& on_row = {});
  /// The first column of a one-row result; zero if there is no row, or it is NULL.
  std::int64_t integer(std::string_view sql, std::initializer_list<Value> values = {});

  /// Pruning, retraining and restoring rewrite what is stored, so one transaction at a time, across all
  /// hosts, may do so. Claims that right until this one ends. False if another has it.
  bool claim_maintenance() { return backend_.claim_maintenance(); }

  Backend& backend() { return backend_; }

 private:
  Backend& backend_;
  bool open_ = true;
};

/// Connects without looking at what the database holds.
std::unique_ptr<Backend> open_backend(const std::string& location, Access access);

/// What a Store does when it finds a database of an earlier release. While this object lives, it holds for
/// the whole process, in place of the one before. Make it before any thread that uses a Store.
class MigrationPolicy {
 public:
  /// What becomes of an SQLite file that `backup` wrote, if it is opened with `Access::existing`.
  enum class Backups { migrate, leave_unchanged };

  /// `migrate` returns when the database is up to date, or throws.
  MigrationPolicy(std::function<void()> migrate, Backups backups);
  ~MigrationPolicy();
  MigrationPolicy(const MigrationPolicy&) = delete;
  MigrationPolicy& operator=(const MigrationPolicy&) = delete;

 private:
  friend class Store;

  std::function<void()> migrate_;
  Backups backups_;
  const MigrationPolicy* previous_;
};

/// A database: the path of an SQLite file, or a postgresql:// URL. It connects at first use and again
/// after any failure, so a long-lived Store outlasts an outage. One thread, one transaction at a time.
/// Beginning a transaction throws if the database is unreachable, foreign or from a newer release.
/// One from an earlier release is left to the `MigrationPolicy`.
class Store {
 public:
  Store(std::string location, Access access) : location_(std::move(location)), access_(access) {}

  Transaction read() { return {backend(), Mode::read}; }
  Transaction write() { return {writable_backend(), Mode::write}; }
  Transaction append() { return {writable_backend(), Mode::append}; }

  /// Connects now rather than at first use. Throws as beginning a transaction does.
  void connect() { backend(); }
  /// The first write does this too, but has to wait for all readers if the file came from `backup`.
  void prepare_for_writing() { writable_backend(); }

  std::int64_t used_bytes() { return backend().used_bytes(); }
  void release_space() { backend().release_space(); }
  void wipe_deleted() { writable_backend().wipe_deleted(); }

  /// From now on, a database that is not there is an error.
  void require_existing() { access_ = Access::existing; }

  /// How often it has connected. Each time, it may have found another database.
  std::int64_t connections() const { return connections_; }

  const std::string& location() const { return location_; }

 private:
  Backend& backend();
  Backend& writable_backend();
  bool must_stay_unchanged(Backend& opened) const;

  std::string location_;
  Access access_;
  std::unique_ptr<Backend> backend_;
  bool is_converted_copy_ = false;
  bool is_ready_for_writing_ = false;
  std::int64_t connections_ = 0;
};

inline std::int64_t seconds_of(Time time) {
  return time.time_since_epoch().count();
}

}  // namespace thresher
