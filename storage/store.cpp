#include "storage/store.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/location.hpp"
#include "storage/migrations/convert.hpp"
#include "storage/postgres/postgres.hpp"
#include "storage/schema.hpp"
#include "storage/sqlite/sqlite.hpp"

namespace thresher {
namespace {

const MigrationPolicy* migration_policy = nullptr;

}  // namespace

Transaction::Transaction(Backend& backend, Mode mode) : backend_(backend) {
  backend_.begin(mode);
}

Transaction::~Transaction() {
  if (open_) backend_.rollback();
}

void Transaction::commit() {
  backend_.commit();
  open_ = false;
}

void Transaction::run(std::string_view sql, std::initializer_list<Value> values, const RowHandler& on_row) {
  backend_.run(sql, values, 1, on_row);
}

void Transaction::run_each(std::string_view sql, const Batch& batch, const RowHandler& on_row) {
  if (batch.runs() > 0) backend_.run(sql, batch.values(), batch.runs(), on_row);
}

std::int64_t Transaction::integer(std::string_view sql, std::initializer_list<Value> values) {
  std::int64_t result = 0;
  run(sql, values, [&](const Row& row) { result = row.integer(0); });
  return result;
}

std::unique_ptr<Backend> open_backend(const std::string& location, Access access) {
  if (is_postgres_url(location)) return open_postgres(location);
  if (is_file_location(location)) return open_sqlite(location, access);
  throw Error(Fault::config, "the database must be a file or a postgresql:// URL");
}

MigrationPolicy::MigrationPolicy(std::function<void()> migrate, Backups backups)
    : migrate_(std::move(migrate)), backups_(backups), previous_(std::exchange(migration_policy, this)) {}

MigrationPolicy::~MigrationPolicy() {
  migration_policy = previous_;
}

Backend& Store::backend() {
  if (backend_ && backend_->is_current()) return *backend_;
  backend_.reset();
  is_ready_for_writing_ = may_create(access_);
  const std::string name = shown_location(location_);
  auto opened = open_backend(location_, access_);
  const bool is_old = ensure_schema(*opened, access_, name) < kSchemaVersion;
  is_converted_copy_ = is_old && must_stay_unchanged(*opened);
  if (is_converted_copy_) {
    opened = converted_copy(*opened, name);
  } else if (is_old) {
    if (migration_policy != nullptr) migration_policy->migrate_();
    if (ensure_schema(*opened, access_, name) < kSchemaVersion)
      throw Error(Fault::bad_data, name + " comes from an earlier release: `thresher status` migrates it");
  }
  backend_ = std::move(opened);
  ++connections_;
  return *backend_;
}

Backend& Store::writable_backend() {
  Backend& opened = backend();
  if (is_converted_copy_) {
    throw Error(Fault::usage,
                shown_location(location_) +
                    " is a backup from an earlier release: `thresher restore` it into a database");
  }
  if (!is_ready_for_writing_) opened.prepare_for_writing();  // It may be a backup, moved into place.
  is_ready_for_writing_ = true;
  return opened;
}

bool Store::must_stay_unchanged(Backend& opened) const {
  if (access_ != Access::existing) return access_ == Access::inspect;
  return migration_policy != nullptr &&
         migration_policy->backups_ == MigrationPolicy::Backups::leave_unchanged && opened.is_archive();
}

}  // namespace thresher
