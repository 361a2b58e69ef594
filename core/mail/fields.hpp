#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/mail/message.hpp"

namespace thresher {

/// A header as it is written.
struct Field {
  std::string_view name;
  std::string_view value;  ///< Still folded and encoded.
};

/// Takes a field, with its continuation lines, off the front of `bytes`, if one is there.
std::optional<Field> take_field(std::string_view& bytes);

/// Takes an empty line off the front of `bytes`, if one is there.
bool take_blank_line(std::string_view& bytes);

/// Whether `bytes` begin with the "From sender date" line of an mbox, and a header after it.
bool starts_with_postmark(std::string_view bytes);

/// `bytes` without a byte order mark or an mbox "From " line (the postmark) before the message.
std::string_view without_postmark(std::string_view bytes);

/// A header's value as in `Header::value`, with RFC 2047 words decoded. Notes defects in `message`.
/// Raw bytes that are not UTF-8 are read in `charset`, the one that Content-Type declares.
std::string decode_field(std::string_view value, Message& message, std::string_view charset = {});

/// The same as `decode_field`, but RFC 2047 words stay as they are.
std::string unfold_field(std::string_view value, Message& message, std::string_view charset = {});

}  // namespace thresher
