#include "storage/postgres/wire.hpp"

#include <endian.h>

#include <bit>
#include <cassert>

#include "storage/postgres/libpq.hpp"

namespace thresher {
namespace {

constexpr Oid kInferredType = 0;
constexpr Oid kByteaType = 17;
constexpr Oid kBigintType = 20;
constexpr Oid kTextType = 25;
constexpr Oid kDoubleType = 701;
constexpr Oid kNumericType = 1700;

}  // namespace

WireParameters::WireParameters(std::span<const Value> values, const std::optional<NarrowText>& narrow)
    : formats(values.size(), 1) {
  numbers.reserve(values.size());  // `data` points into it.
  const auto add = [&](Oid type, std::string_view bytes) {
    types.push_back(type);
    data.push_back(bytes.empty() ? "" : bytes.data());
    lengths.push_back(static_cast<int>(bytes.size()));
  };
  const auto add_number = [&](Oid type, auto number) {
    numbers.push_back(htobe64(std::bit_cast<std::uint64_t>(number)));
    add(type, {reinterpret_cast<const char*>(&numbers.back()), sizeof number});
  };
  for (const Value& value : values) {
    if (const auto* integer = std::get_if<std::int64_t>(&value.held)) {
      add_number(kBigintType, *integer);
    } else if (const auto* real = std::get_if<double>(&value.held)) {
      add_number(kDoubleType, *real);
    } else if (const auto* text = std::get_if<std::string_view>(&value.held)) {
      add(kTextType, narrow ? escaped.emplace_back(narrow->escape(*text)) : *text);
    } else if (const auto* blob = std::get_if<Blob>(&value.held)) {
      add(kByteaType, blob->bytes);
    } else {
      add(kInferredType, {});
      data.back() = nullptr;
    }
  }
}

bool WireRow::is_null(int column) const {
  return libpq().PQgetisnull(result_, row_, column) != 0;
}

std::int64_t WireRow::integer(int column) const {
  assert(libpq().PQftype(result_, column) != kNumericType && "write CAST(SUM(...) AS BIGINT)");
  const auto digits = bytes(column);
  std::uint64_t number = !digits.empty() && static_cast<signed char>(digits[0]) < 0 ? ~0ULL : 0;
  for (const char digit : digits) number = number << 8 | static_cast<unsigned char>(digit);
  return static_cast<std::int64_t>(number);
}

double WireRow::real(int column) const {
  return std::bit_cast<double>(integer(column));
}

std::string_view WireRow::bytes(int column) const {
  const std::string_view stored(libpq().PQgetvalue(result_, row_, column),
                                static_cast<std::size_t>(libpq().PQgetlength(result_, row_, column)));
  if (!is_narrow_ || libpq().PQftype(result_, column) != kTextType) return stored;
  return unescaped_.emplace_back(NarrowText::unescape(stored));
}

}  // namespace thresher
