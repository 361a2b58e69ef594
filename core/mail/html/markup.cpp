#include "core/mail/html/markup.hpp"

#include "core/text/printable.hpp"

namespace thresher {
namespace {

// These set the keys of sizes and colours apart from those of names, since UTF-8 has no byte 0xFE or 0xFD.
constexpr std::uint64_t kFontSizeKeys = std::uint64_t{0xFE} << 56;
constexpr std::uint64_t kColourKeys = std::uint64_t{0xFD} << 56;

std::string recorded_name(std::string_view name) {
  constexpr std::size_t kMaxNameBytes = 32;
  return ascii::lower(first_bytes(name, kMaxNameBytes));
}

}  // namespace

bool MarkupRecorder::is_new(std::uint64_t key) {
  if (seen_.size() < kMaxEntries) return seen_.insert(key).second;
  if (!seen_.contains(key)) message_.note(Defect::too_much_markup);
  return false;
}

void MarkupRecorder::record(const Tag& tag) {
  constexpr std::uint64_t kOddMixer = 0xD6E8FEB86659FD93;
  // Tag names are not listed, but they count towards the limit.
  is_new(tag.key);
  for (const Attribute& attribute : tag.attributes) {
    if (!is_new(tag.key * kOddMixer + attribute.key)) continue;
    message_.markup.attributes.push_back(recorded_name(tag.name) + '.' + recorded_name(attribute.name));
  }
}

void MarkupRecorder::record(const Style& style) {
  const auto pixels = static_cast<int>(style.font_pixels);
  if (is_new(kFontSizeKeys | pixels)) message_.markup.font_sizes.push_back(pixels);
  if (style.colour.is_known() && !style.colour.is(kTransparent) && is_new(kColourKeys | style.colour.value)) {
    message_.markup.colours.push_back(style.colour.value);
  }
}

}  // namespace thresher
