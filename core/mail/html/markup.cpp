#include "core/mail/html/markup.hpp"

#include "core/mail/html/key_table.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

// Keys for sizes and colours, which no name can have: 0xFE and 0xFD are no bytes of UTF-8.
constexpr std::uint64_t kFontSizeKeys = std::uint64_t{0xFE} << 56;
constexpr std::uint64_t kColourKeys = std::uint64_t{0xFD} << 56;

std::string recorded_name(std::string_view name) {
  constexpr std::size_t kMaxNameBytes = 32;
  return ascii::lower(first_bytes(name, kMaxNameBytes));
}

}  // namespace

bool MarkupRecorder::is_new(std::uint64_t key) {
  Seen* slot = find_slot(seen_, key);
  if (slot != nullptr && slot->key == key) return false;
  if (slot == nullptr || entries_ == kMaxEntries) {
    message_.note(Defect::too_much_markup);
    return false;
  }
  slot->key = key;
  ++entries_;
  return true;
}

void MarkupRecorder::record(const Tag& tag) {
  constexpr std::uint64_t kOddMixer = 0xD6E8FEB86659FD93;
  Markup& markup = message_.markup;
  if (is_new(tag.key)) markup.tags.push_back(recorded_name(tag.name));
  for (const Attribute& attribute : tag.attributes) {
    if (!is_new(tag.key * kOddMixer + attribute.key)) continue;
    markup.attributes.push_back(recorded_name(tag.name) + '.' + recorded_name(attribute.name));
  }
}

void MarkupRecorder::record(const Style& style) {
  const auto pixels = static_cast<int>(style.font_pixels);
  if (is_new(kFontSizeKeys | pixels)) message_.markup.font_sizes.push_back(pixels);
  if (style.colour.is_known() && is_new(kColourKeys | style.colour.value)) {
    message_.markup.colours.push_back(style.colour.value);
  }
}

}  // namespace thresher
