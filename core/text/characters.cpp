#include "core/text/characters.hpp"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>
#include <unicode/utf8.h>

#include <atomic>
#include <memory>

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
  // Unicode files everything that looks like a capital I under the small L.
  if (letter == 'l' && u_isupper(c)) return 'i';
  return ascii::is_letter(letter) ? ascii::lower(letter) : '\0';
}

char look_alike(UChar32 c) {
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

Character describe(UChar32 written) {
  if (u_charType(written) == U_UNASSIGNED && u_hasBinaryProperty(written, UCHAR_EXTENDED_PICTOGRAPHIC)) {
    return {.folded = {static_cast<char32_t>(written)}, .role = Role::symbol};  // An emoji newer than ICU.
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
  if (character.script > Script::latin) character.looks_like = look_alike(c);
  return character;
}

// Asking ICU costs many times a table look-up. The table is filled a page at a time, as text needs it.
constexpr std::size_t kPageSize = 32;
using CharacterPage = std::array<Character, kPageSize>;
std::array<std::atomic<const CharacterPage*>, (UCHAR_MAX_VALUE + 1) / kPageSize> character_pages;

[[gnu::cold]] const CharacterPage* fill_page(std::size_t number) {
  auto page = std::make_unique<CharacterPage>();
  for (std::size_t i = 0; i < kPageSize; ++i) {
    const char32_t c = number * kPageSize + i;
    (*page)[i] = is_common_ideograph(c) ? Character{.folded = {c}, .role = Role::unspaced} : describe(c);
  }
  const CharacterPage* earlier = nullptr;
  return character_pages[number].compare_exchange_strong(earlier, page.get()) ? page.release() : earlier;
}

}  // namespace

const Character& read_character(std::string_view text, std::size_t& at) {
  UChar32 c = 0;
  U8_NEXT(reinterpret_cast<const std::uint8_t*>(text.data()), at, text.size(), c);
  const std::size_t code = c < 0 ? ' ' : c;
  const CharacterPage* page = character_pages[code / kPageSize].load(std::memory_order_acquire);
  if (page == nullptr) page = fill_page(code / kPageSize);
  return (*page)[code % kPageSize];
}

std::string fold_case(std::string_view text) {
  if (ascii::is_7bit(text)) return ascii::lower(text);
  std::string folded;
  icu::UnicodeString::fromUTF8(text).foldCase().toUTF8String(folded);
  return folded;
}

char32_t compose(char32_t base, char32_t mark) {
  return std::max(folding().composePair(base, mark), 0);
}

}  // namespace thresher
