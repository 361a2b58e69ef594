#include "core/mail/transfer_encoding.hpp"

#include <array>
#include <cstdint>
#include <utility>

#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"

namespace thresher {
namespace {

constexpr auto kBase64Values = [] {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::array<std::int16_t, 256> values{};
  values.fill(-1);
  for (std::size_t i = 0; i < kDigits.size(); ++i) values[kDigits[i]] = static_cast<std::int16_t>(i);
  return values;
}();

// Calling hex_value instead of using this table makes quoted-printable Russian mail 20% slower.
constexpr auto kHexValues = [] {
  std::array<std::int16_t, 256> values{};
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<std::int16_t>(ascii::hex_value(static_cast<char>(i)));
  return values;
}();

// The byte that two hexadecimal digits at `at` stand for, or a negative number.
int hex_pair(std::string_view text, std::size_t at) {
  if (at + 2 > text.size()) return -1;
  const int high = kHexValues[static_cast<unsigned char>(text[at])];
  const int low = kHexValues[static_cast<unsigned char>(text[at + 1])];
  return high < 0 || low < 0 ? -1 : high * 16 + low;
}

}  // namespace

TransferEncoding transfer_encoding_named(std::string_view lower_case) {
  if (lower_case == "base64") return TransferEncoding::base64;
  if (lower_case == "quoted-printable") return TransferEncoding::quoted_printable;
  const bool none =
      lower_case.empty() || lower_case == "7bit" || lower_case == "8bit" || lower_case == "binary";
  return none ? TransferEncoding::none : TransferEncoding::unknown;
}

bool decode_base64(std::string_view encoded, std::string& bytes) {
  const std::size_t start = bytes.size();
  bytes.resize(start + encoded.size() * 3 / 4);
  char* out = bytes.data() + start;
  bool clean = true;
  std::uint32_t bits = 0;
  int bit_count = 0;
  for (const char c : encoded) {
    const int value = kBase64Values[static_cast<unsigned char>(c)];
    if (value >= 0) {
      bits = bits << 6 | value;
      bit_count += 6;
      if (bit_count >= 8) {
        bit_count -= 8;
        *out++ = static_cast<char>(bits >> bit_count);
      }
    } else if (c == '=') {
      bit_count = 0;
    } else if (!ascii::is_blank(c)) {
      clean = false;
    }
  }
  bytes.resize(out - bytes.data());
  return clean;
}

void decode_hex_escapes(std::string_view encoded, char escape, std::string& bytes) {
  for (std::size_t at = encoded.find(escape); at != std::string_view::npos; at = encoded.find(escape)) {
    const int byte = hex_pair(encoded, at + 1);
    bytes.append(encoded.substr(0, at)).push_back(byte < 0 ? escape : static_cast<char>(byte));
    encoded.remove_prefix(at + (byte < 0 ? 1 : 3));
  }
  bytes += encoded;
}

std::string decode_quoted_printable(std::string_view encoded) {
  std::string bytes(encoded.size(), '\0');
  char* out = bytes.data();
  for (std::size_t at = 0; at < encoded.size();) {
    if (encoded[at] != '=') {
      const std::size_t copied = encoded.copy(out, ascii::find_or_end(encoded, '=', at) - at, at);
      out += copied;
      at += copied;
    } else if (const int byte = hex_pair(encoded, ++at); byte >= 0) {
      *out++ = static_cast<char>(byte);
      at += 2;
    } else {
      const std::size_t end =
          ascii::skip(encoded, at, [](char c) { return c == ' ' || c == '\t' || c == '\r'; });
      if (end == encoded.size() || encoded[end] == '\n') {
        at = end + 1;
      } else {
        *out++ = '=';
      }
    }
  }
  bytes.resize(out - bytes.data());
  return bytes;
}

std::size_t from_quoting(std::string_view line) {
  const std::size_t quotes = ascii::skip(line, 0, [](char c) { return c == '>'; });
  return line.substr(quotes).starts_with("From ") ? quotes : 0;
}

void remove_from_quoting(std::string& text) {
  if (text.find(">From ") == std::string::npos) return;
  std::string unquoted;
  unquoted.reserve(text.size());
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = take_line(rest);
    unquoted += line.substr(from_quoting(line));
  }
  text = std::move(unquoted);
}

}  // namespace thresher
