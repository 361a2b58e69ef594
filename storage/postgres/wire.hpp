#pragma once

#include <libpq-fe.h>

#include <span>
#include <vector>

#include "storage/sql.hpp"

namespace thresher {

/// Parameters in PostgreSQL's binary format. Refers to the text of `values`.
struct WireParameters {
  explicit WireParameters(std::span<const Value> values);

  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> lengths;
  std::vector<int> formats;
  std::vector<std::uint64_t> numbers;
};

/// A row of a result in binary format.
class WireRow final : public Row {
 public:
  WireRow(const PGresult* result, int row) : result_(result), row_(row) {}

  bool is_null(int column) const override;
  std::int64_t integer(int column) const override;
  double real(int column) const override;
  std::string_view bytes(int column) const override;

 private:
  const PGresult* result_;
  int row_;
};

}  // namespace thresher
