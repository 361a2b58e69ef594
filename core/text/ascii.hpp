#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/text/sum_bytes.hpp"

/// Character classes and simple string functions that, unlike <cctype>, ignore the locale and accept any
/// byte.
namespace thresher::ascii {

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}
constexpr bool is_lower(char c) {
  return c >= 'a' && c <= 'z';
}
constexpr bool is_letter(char c) {
  return is_lower(c) || is_upper(c);
}
constexpr bool is_alnum(char c) {
  return is_letter(c) || is_digit(c);
}
constexpr bool is_8bit(char c) {
  return static_cast<unsigned char>(c) >= 0x80;
}

/// White space and the control characters below it.
constexpr bool is_blank(char c) {
  return static_cast<unsigned char>(c) <= ' ';
}

constexpr char lower(char c) {
  return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c;
}

/// The value of a hexadecimal digit, or -1.
constexpr int hex_value(char c) {
  if (is_digit(c)) return c - '0';
  return lower(c) >= 'a' && lower(c) <= 'f' ? lower(c) - 'a' + 10 : -1;
}

inline std::string lower(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = lower(c);
  return lowered;
}

/// The first position from `at` on whose byte fails `test`, or the end.
template <class Test>
constexpr std::size_t skip(std::string_view text, std::size_t at, Test test) {
  while (at < text.size() && test(text[at])) ++at;
  return at;
}

/// The first position of `c` from `at` on, or the end.
constexpr std::size_t find_or_end(std::string_view text, char c, std::size_t at = 0) {
  return std::min(text.find(c, at), text.size());
}

constexpr std::string_view trim_end(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) {
  return trim_end(text.substr(skip(text, 0, is_blank)));
}

/// Ignores the case of `text`.
constexpr bool starts_with(std::string_view text, std::string_view lower_case) {
  return text.size() >= lower_case.size() && std::equal(lower_case.begin(), lower_case.end(), text.begin(),
                                                        [](char a, char b) { return a == lower(b); });
}

/// Ignores the case of `text`.
constexpr bool equals(std::string_view text, std::string_view lower_case) {
  return text.size() == lower_case.size() && starts_with(text, lower_case);
}

/// Ignores the case of `text`.
constexpr std::size_t find(std::string_view text, std::string_view lower_case, std::size_t at = 0) {
  for (; at < text.size(); ++at) {
    if (starts_with(text.substr(at), lower_case)) return at;
  }
  return std::string_view::npos;
}

/// Appends text with each run of white space as one space, and none at the start of a line.
void append_flowed(std::string_view text, std::string& out);

inline bool is_7bit(std::string_view text) {
  return sum_bytes(text, [](char c) { return is_8bit(c); }) == 0;
}

}  // namespace thresher::ascii
