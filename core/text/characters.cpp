#include "core/text/characters.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

using Role = Character::Role;
using Script = Character::Script;

const icu::Normalizer2& folding() {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  if (U_FAILURE(status)) throw Error(Fault::internal, "ICU lacks its case folding data");
  return *normalizer;
}

char ascii_skeleton(UChar32 c) {
  UErrorCode status = U_ZERO_ERROR;
  static const icu::LocalUSpoofCheckerPointer checker(uspoof_open(&status));
  icu::UnicodeString skeleton;
  uspoof_getSkeletonUnicodeString(checker.getAlias(), 0, icu::UnicodeString(c), skeleton, &status);
  if (U_FAILURE(status) || skeleton.length() != 1 || skeleton[0] >= 0x80) return 0;
  const auto letter = static_cast<char>(skeleton[0]);
  // Unicode gives everything that looks like a capital I the skeleton of a small L.
  if (letter == 'l' && u_isupper(c)) return 'i';
  return ascii::is_letter(letter) ? ascii::lower(letter) : '\0';
}

char ascii_look_alike(UChar32 c) {
  const char own = ascii_skeleton(c);
  return own != 0 ? own : ascii_skeleton(u_toupper(c));
}

// Styled alphabets that Unicode's compatibility mappings leave alone.
UChar32 unstyled(UChar32 c) {
  constexpr std::u32string_view kSmallCapitals =
      U"ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
  if (const auto index = kSmallCapitals.find(c); index != std::u32string_view::npos) return 'a' + index;
  for (const UChar32 a : {U'🅐', U'🅰'}) {
    if (c >= a && c <= a + ('Z' - 'A')) return 'A' + (c - a);
  }
  return c;
}

bool has_style(UChar32 c) {
  const int type = u_getIntPropertyValue(c, UCHAR_DECOMPOSITION_TYPE);
  return type == U_DT_FONT || type == U_DT_CIRCLE || type == U_DT_SQUARE || type == U_DT_WIDE;
}

bool is_unspaced(UChar32 c) {
  const int breaking = u_getIntPropertyValue(c, UCHAR_LINE_BREAK);
  return breaking == U_LB_COMPLEX_CONTEXT || breaking == U_LB_IDEOGRAPHIC || breaking == U_LB_NONSTARTER ||
         breaking == U_LB_CONDITIONAL_JAPANESE_STARTER;
}

Role role_of(UChar32 c) {
  constexpr std::u32string_view kJoiners = U"'-._";
  constexpr UChar32 kBlankBraille = 0x2800;
  const auto category = U_GET_GC_MASK(c);
  if (category & U_GC_L_MASK) return is_unspaced(c) ? Role::unspaced : Role::letter;
  if (category & U_GC_ND_MASK) return Role::digit;
  if (category & U_GC_M_MASK) return Role::mark;
  if (category & U_GC_SC_MASK) return Role::currency;
  if ((category & U_GC_SO_MASK) && c != kBlankBraille) return Role::symbol;
  return kJoiners.find(c) != std::u32string_view::npos ? Role::joiner : Role::separator;
}

Script script_of(UChar32 c) {
  if (!u_hasBinaryProperty(c, UCHAR_CASED)) return Script::none;
  UErrorCode status = U_ZERO_ERROR;
  switch (uscript_getScript(c, &status)) {
    case USCRIPT_LATIN:
      return Script::latin;
    case USCRIPT_CYRILLIC:
      return Script::cyrillic;
    case USCRIPT_GREEK:
      return Script::greek;
    default:
      return Script::other;
  }
}

std::array<char32_t, 3> fold(UChar32 c) {
  if (c == U'İ') return {'i'};  // Unicode's folding keeps its dot as a mark.
  if (c == U'’') return {'\''};
  if (c == U'‐' || c == U'‑') return {'-'};
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString mapped = folding().normalize(icu::UnicodeString(c), status);
  std::array<char32_t, 3> folded{};
  // Signs such as ™, ½ and … would otherwise turn into letters, digits and full stops.
  const int most = u_isalpha(c) ? folded.size() : 1;
  if (mapped.isEmpty() || mapped.countChar32() > most || mapped.indexOf(u' ') >= 0)
    return {static_cast<char32_t>(c)};
  for (int at = 0, i = 0; at < mapped.length(); at = mapped.moveIndex32(at, 1))
    folded[i++] = mapped.char32At(at);
  return folded;
}

}  // namespace

Character describe_character(char32_t code_point) {
  const auto written = static_cast<UChar32>(code_point);
  if (u_charType(written) == U_UNASSIGNED && u_hasBinaryProperty(written, UCHAR_EXTENDED_PICTOGRAPHIC)) {
    return {.folded = {code_point}, .role = Role::symbol};  // An emoji newer than ICU.
  }
  if (u_hasBinaryProperty(written, UCHAR_DEFAULT_IGNORABLE_CODE_POINT)) return {.role = Role::invisible};
  if (U_GET_GC_MASK(written) & U_GC_C_MASK) return {};
  const UChar32 c = unstyled(written);
  Character character{.folded = fold(c)};
  const UChar32 first = character.folded[0];
  character.role = role_of(first);
  if (character.role != Role::letter) return character;
  character.script = script_of(first);
  character.capital = u_isUUppercase(c);
  character.styled = first < 0x80 && (c != written || has_style(c));
  if (character.script > Script::latin) character.looks_like = ascii_look_alike(c);
  return character;
}

std::string fold_case(std::string_view text) {
  std::string folded;
  icu::UnicodeString::fromUTF8(text).foldCase().toUTF8String(folded);
  return folded;
}

char32_t compose(char32_t base, char32_t mark) {
  return std::max(folding().composePair(base, mark), 0);
}

}  // namespace thresher
