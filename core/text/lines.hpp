#pragma once

#include <string>
#include <string_view>

namespace thresher {

/// `text` without the UTF-8 byte order mark that some editors put at its start.
std::string_view without_byte_order_mark(std::string_view text);

/// Whether lines end in CR alone, as on old Macs. `text` may be only the start of a file.
bool has_bare_cr_line_ends(std::string_view text);

/// Turns CRLF and bare CR into LF.
void normalise_line_ends(std::string& text);

/// `bytes` as they are, unless their lines all end in a bare CR. Then they are rewritten into `copy`.
std::string_view with_line_feeds(std::string_view bytes, std::string& copy);

/// A comment starts with a "#" at the start of the line or after a blank. Blanks at the end go too.
std::string_view without_comment(std::string_view line);

/// Takes the first line, with its LF, off the front of `text`.
std::string_view take_line(std::string_view& text);

}  // namespace thresher
