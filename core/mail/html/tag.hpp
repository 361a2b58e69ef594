#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "core/text/ascii.hpp"

namespace thresher {

/// A tag, attribute or property name as a number to switch on, ignoring case. It is exact up to 8 bytes, so
/// no other name can pass for "style" or "hidden". Longer names are hashed, and never equal a shorter one.
constexpr std::uint64_t name_key(std::string_view name) {
  std::uint64_t key = 0;
  if (name.size() <= sizeof(key)) {
    for (const char c : name) key = key << 8 | static_cast<unsigned char>(ascii::lower(c));
    return key;
  }
  for (const char c : name) key = (key ^ static_cast<unsigned char>(ascii::lower(c))) * 0x100000001B3;
  return key | std::uint64_t{0xFF} << 56;  // No byte of UTF-8 is 0xFF.
}

constexpr std::uint64_t operator""_key(const char* name, std::size_t size) {
  return name_key({name, size});
}

struct Attribute {
  std::uint64_t key = 0;
  std::string_view name;
  std::string_view value;  ///< As written, without its quotes.
};

struct Tag {
  static constexpr std::size_t kMaxAttributes = 64;

  std::uint64_t key = 0;
  std::string_view name;
  std::string_view source;  ///< From "<" to ">".
  bool closing = false;
  bool over_limit = false;  ///< Had more attributes than are kept.
  std::vector<Attribute> attributes;

  /// The first attribute with this name, or null.
  const Attribute* find(std::uint64_t attribute) const;
};

/// Reads the start or end tag whose "<" is at `at`, and returns the position after it.
std::size_t read_tag(std::string_view html, std::size_t at, Tag& tag);

}  // namespace thresher
