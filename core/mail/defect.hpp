#pragma once

#include <array>
#include <string_view>

namespace thresher {

/// Something wrong with a message, or a limit that it hit. None depends on how the message is stored.
enum class Defect {
  too_large,
  too_many_headers,
  header_too_long,
  too_many_parts,
  nested_too_deep,
  too_many_links,
  too_much_markup,
  bad_encoded_word,
  raw_8bit_header,
  missing_boundary,
  unclosed_multipart,
  unknown_charset,
  invalid_text,
  unknown_encoding,
  bad_base64,
  nul_byte,
};

/// In the order of `Defect`. These names are part of stored features.
inline constexpr auto kDefectNames = std::to_array<std::string_view>({
    "too_large",
    "too_many_headers",
    "header_too_long",
    "too_many_parts",
    "nested_too_deep",
    "too_many_links",
    "too_much_markup",
    "bad_encoded_word",
    "raw_8bit_header",
    "missing_boundary",
    "unclosed_multipart",
    "unknown_charset",
    "invalid_text",
    "unknown_encoding",
    "bad_base64",
    "nul_byte",
});

inline std::string_view name_of(Defect defect) {
  return kDefectNames.at(static_cast<std::size_t>(defect));
}

}  // namespace thresher
