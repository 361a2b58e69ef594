#pragma once

#include <cstdint>

namespace thresher {

/// How an element takes part in layout and in the closing of others. The parts of a table go from
/// the inside out.
enum class Layout : std::uint8_t { in_line, block, cell, row, row_group, table, empty, line_break };

Layout layout_of(std::uint64_t tag);

constexpr bool is_table_frame(Layout layout) {
  return layout == Layout::table || layout == Layout::row_group || layout == Layout::row;
}

constexpr bool is_table_part(Layout layout) {
  return layout == Layout::cell || is_table_frame(layout);
}

/// One key for the elements that close one another, such as <h1> to <h6>.
std::uint64_t tag_group_of(std::uint64_t tag);

/// Whether a start tag of this group ends an open element of the same group, as <li> does.
bool closes_same_group(std::uint64_t group);

/// Browsers end or ignore these by rules that we do not follow, so they must not hide anything.
bool has_special_parsing(std::uint64_t tag);

/// When one of these ends around an open block, browsers move the block out of it, text and all.
bool is_formatting(std::uint64_t tag);

}  // namespace thresher
