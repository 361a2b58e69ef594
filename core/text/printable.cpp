#include "core/text/printable.hpp"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <cstdint>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

bool is_safe_to_print(UChar32 c) {
  if (c < 0x7f) return c >= ' ';
  return (U_GET_GC_MASK(c) & (U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK)) == 0 &&
         !u_hasBinaryProperty(c, UCHAR_BIDI_CONTROL);
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text(bytes.substr(0, ascii::skip(bytes, 0, [](char c) { return c >= ' ' && c <= '~'; })));
  const auto* data = reinterpret_cast<const std::uint8_t*>(bytes.data());
  for (std::size_t at = text.size(); at < bytes.size();) {
    const std::size_t start = at;
    UChar32 c = 0;
    U8_NEXT(data, at, bytes.size(), c);
    if (is_safe_to_print(c)) {
      text.append(bytes, start, at - start);
    } else {
      for (std::size_t i = start; i < at; ++i) text += fmt::format("\\x{:02x}", data[i]);
    }
  }
  return text;
}

std::string_view first_bytes(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && U8_IS_TRAIL(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

}  // namespace thresher
