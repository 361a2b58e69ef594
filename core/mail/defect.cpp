#include "core/mail/defect.hpp"

namespace thresher {

std::string_view name_of(Defect defect) {
  switch (defect) {
    case Defect::too_large:
      return "too_large";
    case Defect::too_many_headers:
      return "too_many_headers";
    case Defect::header_too_long:
      return "header_too_long";
    case Defect::too_many_parts:
      return "too_many_parts";
    case Defect::nested_too_deep:
      return "nested_too_deep";
    case Defect::too_many_links:
      return "too_many_links";
    case Defect::too_much_markup:
      return "too_much_markup";
    case Defect::bad_encoded_word:
      return "bad_encoded_word";
    case Defect::raw_8bit_header:
      return "raw_8bit_header";
    case Defect::missing_boundary:
      return "missing_boundary";
    case Defect::unclosed_multipart:
      return "unclosed_multipart";
    case Defect::unknown_charset:
      return "unknown_charset";
    case Defect::invalid_text:
      return "invalid_text";
    case Defect::unknown_encoding:
      return "unknown_encoding";
    case Defect::bad_base64:
      return "bad_base64";
    case Defect::nul_byte:
      return "nul_byte";
  }
  return {};
}

}  // namespace thresher
