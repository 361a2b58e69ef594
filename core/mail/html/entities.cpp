#include "core/mail/html/entities.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "core/text/ascii.hpp"
#include "core/text/charset.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestEntity = 32;

// These are arrays, since the loader would have to relocate 4,000 pointers at every start.
struct Entity {
  char name[kLongestEntity + 1];  ///< With its semicolon, unless it may go without.
  char text[7];
};

constexpr Entity kEntities[] = {
#include "html_entities.inc"
};

const Entity* first_entity_starting(std::string_view name) {
  // Names are padded with NULs, so reading past the end of a short one is safe.
  const auto order = [&](const Entity& entity) {
    return std::string_view(entity.name, name.size()).compare(name);
  };
  const Entity* found = std::ranges::lower_bound(kEntities, 0, {}, order);
  return found != std::end(kEntities) && order(*found) == 0 ? found : nullptr;
}

// A few old names, such as "copy", may go without a semicolon, and run on into other text.
const Entity* bare_entity_at(std::string_view text) {
  constexpr std::size_t kLongestBareName = 6;
  for (std::size_t size = 2; size <= std::min(text.size(), kLongestBareName); ++size) {
    const Entity* entity = first_entity_starting(text.substr(0, size));
    if (entity == nullptr || entity->name[size] == '\0') return entity;
  }
  return nullptr;
}

// These append what the reference at the start of `text`, after its "&", stands for. They return
// its length, or 0.

std::size_t append_numbered(std::string_view text, std::string& out) {
  const bool hex = ascii::starts_with(text, "#x");
  std::uint32_t code = 0;
  const auto [end, error] =
      std::from_chars(text.data() + (hex ? 2 : 1), text.data() + text.size(), code, hex ? 16 : 10);
  if (error == std::errc::invalid_argument) return 0;
  if (code == 0 || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
    out += kReplacementCharacter;
  } else if (code >= 0x80 && code < 0xA0) {
    thread_local const Charset windows_1252("windows-1252");
    out += windows_1252.to_utf8({static_cast<char>(code)});
  } else {
    append_utf8(out, code);
  }
  const std::size_t length = end - text.data();
  return text.substr(length).starts_with(';') ? length + 1 : length;
}

std::size_t append_named(std::string_view text, bool in_attribute, std::string& out) {
  if (text.starts_with("nbsp;")) {  // Mail uses it as an ordinary space.
    out += ' ';
    return text.find(';') + 1;
  }
  const std::size_t letters = ascii::skip(text.substr(0, kLongestEntity), 0, ascii::is_alnum);
  if (letters < 2) return 0;
  const Entity* entity =
      text.substr(letters).starts_with(';') ? first_entity_starting(text.substr(0, letters + 1)) : nullptr;
  // In a URL, "&copy=1" is a parameter.
  if (entity == nullptr && !in_attribute) entity = bare_entity_at(text);
  if (entity == nullptr) return 0;
  out += entity->text;
  return std::string_view(entity->name).size();
}

}  // namespace

std::string_view decode_entities(std::string_view text, bool in_attribute, std::string& buffer) {
  std::size_t at = text.find('&');
  if (at == std::string_view::npos) return text;
  buffer.clear();
  for (; at != std::string_view::npos; at = text.find('&')) {
    buffer.append(text.substr(0, at));
    text.remove_prefix(at + 1);
    const std::size_t length =
        text.starts_with('#') ? append_numbered(text, buffer) : append_named(text, in_attribute, buffer);
    if (length == 0) buffer += '&';
    text.remove_prefix(length);
  }
  return buffer.append(text);
}

}  // namespace thresher
