#pragma once

#include <string>
#include <string_view>

namespace thresher {

enum class TransferEncoding { none, base64, quoted_printable, unknown };

TransferEncoding transfer_encoding_named(std::string_view lower_case);

/// Appends the bytes. Skips foreign characters and goes on after padding. False if it met foreign characters.
bool decode_base64(std::string_view encoded, std::string& bytes);

/// Appends the bytes, with each `escape` and two hexadecimal digits as one byte. Other escapes stay.
void decode_hex_escapes(std::string_view encoded, char escape, std::string& bytes);

std::string decode_quoted_printable(std::string_view encoded);

/// How many ">" at the start of `line` may have been put before "From " by an mbox writer.
std::size_t from_quoting(std::string_view line);

/// Removes that quoting from every line.
void remove_from_quoting(std::string& text);

}  // namespace thresher
