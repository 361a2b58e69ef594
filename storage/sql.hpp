#pragma once

#include <concepts>
#include <cstdint>
#include <deque>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace thresher {

struct Blob {
  std::string_view bytes;
};

/// A statement's parameter. It refers to its text, which must be UTF-8 without NUL; other bytes are a Blob.
struct Value {
  Value() = default;
  template <class T>
  requires std::integral<T> || std::is_enum_v<T> Value(T number) : held(static_cast<std::int64_t>(number)) {}
  Value(double number) : held(number) {}
  Value(std::string_view text) : held(text) {}
  Value(const std::string& text) : held(std::string_view(text)) {}
  Value(Blob blob) : held(blob) {}

  std::variant<std::monostate, std::int64_t, double, std::string_view, Blob> held;
};

/// The parameters for many runs of one statement.
class Batch {
 public:
  void add(std::span<const Value> values) {
    values_.insert(values_.end(), values.begin(), values.end());
    ++runs_;
  }
  void add(std::initializer_list<Value> values) { add(std::span(values.begin(), values.size())); }
  /// Keeps a temporary alive for as long as the batch.
  std::string_view keep(std::string bytes) { return kept_.emplace_back(std::move(bytes)); }

  std::span<const Value> values() const { return values_; }
  std::size_t runs() const { return runs_; }

 private:
  std::vector<Value> values_;
  std::deque<std::string> kept_;
  std::size_t runs_ = 0;
};

/// One result row, valid during the call that it is passed to. NULL reads as zero or empty.
class Row {
 public:
  virtual ~Row() = default;
  virtual bool is_null(int column) const = 0;
  virtual std::int64_t integer(int column) const = 0;
  virtual double real(int column) const = 0;
  /// A text or blob column.
  virtual std::string_view bytes(int column) const = 0;
};

/// Must not run statements itself.
using RowHandler = std::function<void(const Row&)>;

enum class ColumnType { integer, real, text, blob };

struct Column {
  std::string_view name;
  ColumnType type;
};

/// One table, as data: creating, backing up, exporting and importing all work from this.
struct Table {
  std::string_view name;
  std::vector<Column> columns;
  std::string_view primary_key;           ///< Column names, with commas between.
  std::vector<std::string_view> indexes;  ///< Likewise.
};

}  // namespace thresher
