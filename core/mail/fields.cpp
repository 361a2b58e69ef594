#include "core/mail/fields.hpp"

#include <utility>

#include "core/mail/limits.hpp"
#include "core/mail/transfer_encoding.hpp"
#include "core/text/ascii.hpp"
#include "core/text/charset.hpp"
#include "core/text/lines.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

bool is_space_or_tab(char c) {
  return c == ' ' || c == '\t';
}

// Where the value begins, if `bytes` begin with "Name:". Otherwise 0.
std::size_t value_start(std::string_view bytes) {
  const std::size_t name = ascii::skip(bytes, 0, [](char c) { return c > ' ' && c <= '~' && c != ':'; });
  const std::size_t colon = ascii::skip(bytes, name, is_space_or_tab);
  return name > 0 && colon < bytes.size() && bytes[colon] == ':' ? colon + 1 : 0;
}

std::string collapse_blanks(std::string_view text) {
  text = ascii::trim(text);
  std::string collapsed;
  collapsed.reserve(text.size());
  ascii::append_flowed(text, collapsed);
  return collapsed;
}

struct EncodedWord {
  std::string_view charset;
  bool base64 = false;
  std::string_view payload;
  std::size_t length = 0;
};

// Reads "=?charset?B?payload?=" at the start of `text`. Never looks past the fourth question mark.
std::optional<EncodedWord> encoded_word_at(std::string_view text) {
  const std::size_t charset_end = ascii::find_or_end(text, '?', 2);
  const std::size_t payload = charset_end + 3;
  if (payload > text.size() || text[payload - 1] != '?') return std::nullopt;
  const char method = ascii::lower(text[charset_end + 1]);
  const std::size_t end = ascii::find_or_end(text, '?', payload);
  if ((method != 'b' && method != 'q') || !text.substr(end).starts_with("?=")) return std::nullopt;
  const std::string_view charset = text.substr(2, charset_end - 2);
  return EncodedWord{.charset = charset.substr(0, charset.find('*')),  // A language may follow.
                     .base64 = method == 'b',
                     .payload = text.substr(payload, end - payload),
                     .length = end + 2};
}

void append_payload(const EncodedWord& word, std::string& bytes) {
  // ICU reports an error if one word's closing ISO-2022 escape is followed at once by the next one's opening
  // escape, so the closing one is dropped.
  constexpr std::string_view kBackToAscii = "\x1B(B";
  const std::size_t seam = bytes.size();
  if (word.base64) {
    decode_base64(word.payload, bytes);
  } else {
    std::string spaced(word.payload);
    std::ranges::replace(spaced, '_', ' ');
    decode_hex_escapes(spaced, '=', bytes);
  }
  if (bytes[seam] == '\x1B' && std::string_view(bytes).substr(0, seam).ends_with(kBackToAscii)) {
    bytes.erase(seam - kBackToAscii.size(), kBackToAscii.size());
  }
}

// Neighbouring words in one charset are converted together, since senders split characters between them.
std::string decode_words(std::string_view text, Message& message) {
  std::string decoded;
  std::string pending;
  std::string_view pending_charset;
  const auto flush = [&] {
    if (pending.empty()) return;
    const Charset charset(pending_charset);
    if (!charset.known()) message.note(Defect::unknown_charset);
    decoded += charset.to_utf8(std::exchange(pending, {}));
  };
  std::size_t done = 0;
  for (std::size_t at = text.find("=?"); at != std::string_view::npos; at = text.find("=?", at)) {
    const auto word = encoded_word_at(text.substr(at));
    if (!word) {
      message.note(Defect::bad_encoded_word);
      at += 2;
      continue;
    }
    const std::string_view between = text.substr(done, at - done);
    const bool adjacent = ascii::trim(between).empty();
    if (!adjacent || word->charset != pending_charset) flush();
    if (!adjacent) decoded += between;
    pending_charset = word->charset;
    append_payload(*word, pending);
    done = at += word->length;
  }
  flush();
  return decoded.append(text.substr(done));
}

std::string as_one_line(std::string_view value, Message& message, std::string_view charset) {
  std::string text = collapse_blanks(value);
  if (ascii::is_7bit(text)) return text;
  message.note(Defect::raw_8bit_header);
  std::string as_utf8 = Charset("utf-8").to_utf8(text);
  const Charset declared(charset);
  return as_utf8 != text && declared.keeps_ascii() ? declared.to_utf8(std::move(text)) : std::move(as_utf8);
}

std::string within_limit(std::string text, Message& message) {
  if (text.size() <= kMaxHeaderBytes) return text;
  message.note(Defect::header_too_long);
  return std::string(first_bytes(text, kMaxHeaderBytes));
}

}  // namespace

std::optional<Field> take_field(std::string_view& bytes) {
  const std::size_t start = value_start(bytes);
  if (start == 0) return std::nullopt;
  std::size_t end = ascii::find_or_end(bytes, '\n', start);
  while (end + 1 < bytes.size() && is_space_or_tab(bytes[end + 1]))
    end = ascii::find_or_end(bytes, '\n', end + 1);
  const Field field{ascii::trim_end(bytes.substr(0, start - 1)), bytes.substr(start, end - start)};
  bytes.remove_prefix(std::min(end + 1, bytes.size()));
  return field;
}

bool take_blank_line(std::string_view& bytes) {
  const std::size_t end = ascii::skip(bytes, 0, [](char c) { return c == '\r'; });
  if (end == bytes.size() || bytes[end] != '\n') return false;
  bytes.remove_prefix(end + 1);
  return true;
}

bool starts_with_postmark(std::string_view bytes) {
  if (!bytes.starts_with("From ") || value_start(bytes) != 0) return false;
  take_line(bytes);
  return value_start(bytes) != 0 || bytes.starts_with(">From ");
}

std::string_view without_postmark(std::string_view bytes) {
  bytes = without_byte_order_mark(bytes);
  while (starts_with_postmark(bytes.substr(from_quoting(bytes)))) take_line(bytes);
  return bytes;
}

std::string unfold_field(std::string_view value, Message& message, std::string_view charset) {
  return within_limit(as_one_line(value, message, charset), message);
}

std::string decode_field(std::string_view value, Message& message, std::string_view charset) {
  std::string text = as_one_line(value, message, charset);
  if (text.find("=?") != std::string::npos) text = collapse_blanks(decode_words(text, message));
  return within_limit(std::move(text), message);
}

}  // namespace thresher
