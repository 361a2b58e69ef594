#pragma once

#include <libpq-fe.h>

#include <list>
#include <optional>
#include <span>
#include <vector>

#include "storage/postgres/narrow_text.hpp"
#include "storage/sql.hpp"

namespace thresher {

/// Parameters in PostgreSQL's binary format. Refers to the text of `values`.
struct WireParameters {
  WireParameters(std::span<const Value> values, const std::optional<NarrowText>& narrow);

  std::vector<Oid> types;
  std::vector<const char*> data;
  std::vector<int> lengths;
  std::vector<int> formats;
  std::vector<std::uint64_t> numbers;
  std::list<std::string> escaped;
};

/// A row of a result in binary format.
class WireRow final : public Row {
 public:
  WireRow(const PGresult* result, int row, bool is_narrow)
      : result_(result), row_(row), is_narrow_(is_narrow) {}

  bool is_null(int column) const override;
  std::int64_t integer(int column) const override;
  double real(int column) const override;
  std::string_view bytes(int column) const override;

 private:
  const PGresult* result_;
  int row_;
  bool is_narrow_;
  mutable std::list<std::string> unescaped_;
};

}  // namespace thresher
