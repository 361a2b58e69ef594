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

/// Elements that close one another share a name.
std::uint64_t family_of(std::uint64_t tag);

/// Whether a start tag of this family ends an open element of it.
bool closes_its_like(std::uint64_t family);

/// Browsers end or ignore these by rules that we do not follow, so they must not hide anything.
bool is_unruly(std::uint64_t tag);

/// When one of these ends around an open block, browsers move the block out of it, text and all.
bool is_formatting(std::uint64_t tag);

}  // namespace thresher
