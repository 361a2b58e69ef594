#include "core/language/language.hpp"

#include <array>
#include <cstdio>  // CLD2's header uses FILE without it.

#include <cld2/public/compact_lang_det.h>

#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

// Time grows with the sample, and accuracy hardly does past a sentence or two.
constexpr std::size_t kSampleBytes = 128;
constexpr int kFewestLetterBytes = 24;

// Addresses, numbers and codes belong to no language.
bool is_prose(std::string_view word) {
  const bool has_code =
      std::ranges::any_of(word, [](char c) { return c == '@' || c == '/' || ascii::is_digit(c); });
  const bool has_letter =
      std::ranges::any_of(word, [](char c) { return ascii::is_letter(c) || ascii::is_8bit(c); });
  return has_letter && !(has_code && ascii::is_7bit(word));
}

std::string prose_sample(std::string_view text) {
  // Newsletters pad their preview line with hundreds of invisible characters, such as these.
  constexpr std::string_view kPunctuationBlock = "\xE2\x80";
  constexpr std::string_view kGraphemeJoiner = "\u034F";
  std::string sample;
  sample.reserve(kSampleBytes + 1);
  while (!text.empty() && sample.size() < kSampleBytes) {
    const std::size_t end = ascii::skip(text, 0, [](char c) { return !ascii::is_blank(c); });
    const std::string_view word = text.substr(0, end);
    const bool is_padding =
        word.starts_with(kGraphemeJoiner) || (word.starts_with(kPunctuationBlock) && word.size() == 3);
    if (is_prose(word) && !is_padding)
      sample.append(first_bytes(word, kSampleBytes - sample.size())).push_back(' ');
    text.remove_prefix(ascii::skip(text, end, ascii::is_blank));
  }
  return sample;
}

std::string iso_code_of(CLD2::Language language) {
  // CLD2 has two withdrawn codes, and adds a script or region to some: "zh-Hant", "xx-Runr".
  if (language == CLD2::HEBREW) return "he";
  if (language == CLD2::JAVANESE) return "jv";
  std::string_view code = CLD2::LanguageCode(language);
  code = code.substr(0, code.find('-'));
  return code.size() == 2 && code != "un" && code != "xx" ? std::string(code) : std::string();
}

}  // namespace

std::string identify_language(std::string_view text) {
  const std::string sample = prose_sample(text);
  std::array<CLD2::Language, 3> languages{};
  std::array<int, 3> percents{};
  int letter_bytes = 0;
  bool reliable = false;
  const CLD2::Language language =
      CLD2::ExtDetectLanguageSummary(sample.c_str(), static_cast<int>(sample.size()), true, languages.data(),
                                     percents.data(), &letter_bytes, &reliable);
  return letter_bytes >= kFewestLetterBytes ? iso_code_of(language) : std::string();
}

}  // namespace thresher
