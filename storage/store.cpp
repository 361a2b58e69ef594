#include "storage/store.hpp"

#include "core/error.hpp"
#include "core/location.hpp"
#include "storage/postgres/postgres.hpp"
#include "storage/schema.hpp"
#include "storage/sqlite/sqlite.hpp"

namespace thresher {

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

Backend& Store::backend() {
  if (backend_ && backend_->is_current()) return *backend_;
  backend_.reset();
  const bool is_postgres = is_postgres_url(location_);
  if (!is_postgres && !is_file_location(location_)) {
    throw Error(Fault::config, "the database must be a file or a postgresql:// URL");
  }
  auto opened = is_postgres ? open_postgres(location_) : open_sqlite(location_, access_);
  ensure_schema(*opened, access_, shown_location(location_));
  backend_ = std::move(opened);
  return *backend_;
}

}  // namespace thresher
