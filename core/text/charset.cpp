#include "core/text/charset.hpp"

#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <array>
#include <map>
#include <utility>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxLabelBytes = 48;

// Each label with the charset that senders mean by it: either a superset, or a name that ICU knows.
constexpr auto kMeantCharsets = std::to_array<std::pair<const char*, const char*>>({
    {"us-ascii", "windows-1252"},
    {"iso-8859-1", "windows-1252"},
    {"ascii", "windows-1252"},
    {"latin1", "windows-1252"},
    {"iso-8859-9", "windows-1254"},
    {"iso-8859-11", "windows-874"},
    {"tis-620", "windows-874"},
    {"gb2312", "gb18030"},
    {"gbk", "gb18030"},
    {"x-gbk", "gb18030"},
    {"euc-cn", "gb18030"},
    {"euc-kr", "windows-949"},
    {"ks_c_5601-1987", "windows-949"},
    {"cp949", "windows-949"},
    {"iso-2022-jp", "iso-2022-jp-2"},
    {"win-1251", "windows-1251"},
    {"unicode-1-1-utf-7", "utf-7"},
});

// ICU's own name for the charset, or null. Unlike opening a converter, this never looks for a file.
const char* canonical_name(std::string_view label) {
  if (label.size() > kMaxLabelBytes) return nullptr;
  const std::string terminated(label);
  const char* name = terminated.c_str();
  for (const auto& [written, meant] : kMeantCharsets) {
    if (ucnv_compareNames(name, written) == 0) {
      name = meant;
      break;
    }
  }
  UErrorCode status = U_ZERO_ERROR;
  return ucnv_getAlias(name, 0, &status);
}

bool is_wide(const UConverter* converter) {
  return ucnv_getMinCharSize(converter) > 1;
}

// Mail clients do not decode EBCDIC or UTF-32. Obeying such a label would garble text that they show as
// ASCII.
bool is_used_in_mail(UConverter* converter) {
  constexpr std::string_view kProbe = "az";
  std::array<char, 16> read{};
  UErrorCode status = U_ZERO_ERROR;
  ucnv_toAlgorithmic(UCNV_UTF8, converter, read.data(), read.size() - 1, kProbe.data(), kProbe.size(),
                     &status);
  return ucnv_getMinCharSize(converter) == 2 || read.data() == kProbe;
}

bool shifts_with_ascii(const UConverter* converter) {
  const UConverterType type = ucnv_getType(converter);
  return type == UCNV_ISO_2022 || type == UCNV_HZ || type == UCNV_UTF7;
}

}  // namespace

struct Charset::Converter {
  icu::LocalUConverterPointer icu;
  bool keeps_ascii = false;
};

// Opening a converter takes a lock that all threads share, so each thread keeps those it has used.
const Charset::Converter* Charset::converter_for(const char* name) {
  thread_local std::map<std::string_view, Converter> opened;
  if (name == nullptr) return nullptr;
  const auto [entry, added] = opened.try_emplace(name);
  Converter& converter = entry->second;
  if (added) {
    UErrorCode status = U_ZERO_ERROR;
    icu::LocalUConverterPointer icu(ucnv_open(name, &status));
    if (U_FAILURE(status) || !is_used_in_mail(icu.getAlias())) return nullptr;
    converter.keeps_ascii = !is_wide(icu.getAlias()) && !shifts_with_ascii(icu.getAlias());
    converter.icu = std::move(icu);
  }
  return converter.icu.isValid() ? &converter : nullptr;
}

Charset::Charset(std::string_view label) {
  if (!label.empty()) {
    converter_ = converter_for(canonical_name(label));
    known_ = converter_ != nullptr;
  }
  if (converter_ == nullptr) converter_ = converter_for("UTF-8");
  if (converter_ == nullptr) throw Error(Fault::internal, "ICU cannot convert UTF-8");
}

bool Charset::keeps_ascii() const {
  return converter_->keeps_ascii;
}

std::string Charset::to_utf8(std::string bytes) const {
  if (keeps_ascii() && ascii::is_7bit(bytes)) return bytes;
  constexpr std::size_t kUsualGrowth = 3;
  std::string text;
  for (std::size_t length = bytes.size() * kUsualGrowth; length > text.size();) {
    text.resize(length);
    UErrorCode status = U_ZERO_ERROR;
    length = ucnv_toAlgorithmic(UCNV_UTF8, converter_->icu.getAlias(), text.data(), text.size(), bytes.data(),
                                bytes.size(), &status);
    if (length < text.size()) text.resize(length);
  }
  return text;
}

void append_utf8(std::string& text, char32_t code_point) {
  std::array<char, U8_MAX_LENGTH> bytes{};
  std::size_t length = 0;
  U8_APPEND_UNSAFE(bytes, length, code_point);
  text.append(bytes.data(), length);
}

}  // namespace thresher
