#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/error.hpp"

namespace thresher {

static_assert(std::endian::native == std::endian::little, "stored arrays are little-endian");

/// The stored form of an array of numbers, or of structs of numbers without padding.
template <class Array>
std::string_view bytes_of(const Array& items) {
  static_assert(std::is_trivially_copyable_v<typename Array::value_type>);
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(typename Array::value_type)};
}

/// The reverse of `bytes_of`.
template <class T>
void read_array(std::string_view bytes, std::vector<T>& items) {
  if (bytes.size() % sizeof(T) != 0) throw Error(Fault::bad_data, "a stored record has the wrong length");
  items.resize(bytes.size() / sizeof(T));
  if (!items.empty()) std::memcpy(static_cast<void*>(items.data()), bytes.data(), bytes.size());
}

template <class T>
std::vector<T> array_from(std::string_view bytes) {
  std::vector<T> items;
  read_array(bytes, items);
  return items;
}

}  // namespace thresher
