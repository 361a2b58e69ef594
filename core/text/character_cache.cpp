// Remembers what ICU says about each character. Without this, parsing a message and extracting its features
// takes 15% longer on the English corpora, and 11 times as long for Russian.
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <atomic>
#include <memory>

#include "core/text/characters.hpp"

namespace thresher {
namespace {

// The table is filled a page at a time, when text first needs the page.
constexpr std::size_t kPageSize = 32;
using CharacterPage = std::array<Character, kPageSize>;
std::array<std::atomic<const CharacterPage*>, (UCHAR_MAX_VALUE + 1) / kPageSize> character_pages;

[[gnu::cold]] const CharacterPage* fill_page(std::size_t number) {
  auto page = std::make_unique<CharacterPage>();
  for (std::size_t i = 0; i < kPageSize; ++i) (*page)[i] = describe_character(number * kPageSize + i);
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

}  // namespace thresher
