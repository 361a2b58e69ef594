#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/mail/html/style.hpp"

namespace thresher {

/// How an element takes part in layout and in the closing of others. The parts of a table go from
/// the inside out.
enum class Layout : std::uint8_t { in_line, block, cell, row, row_group, table, empty, line_break };

Layout layout_of(std::uint64_t tag);

/// The elements that enclose the current position, with their styles. Closes elements at least as
/// early as a browser does, so that a style never hides more than it would there. Each call takes
/// amortised constant time.
class OpenElements {
 public:
  static constexpr std::size_t kMaxDepth = 1024;

  OpenElements();

  void open(const Tag& tag, Layout layout, const Stylesheet& sheet);
  void close(std::uint64_t tag);

  /// Starts a new document.
  void clear();

  /// Of text at the current position.
  const Style& style() const { return elements_[elements_.back().flow].style; }

  /// Whether an element was left out, for its depth or one name too many.
  bool overfull() const { return overfull_; }

  /// False once a browser may have rearranged the elements in a way that we do not follow.
  bool reliable() const { return !overfull_ && !rearranged_; }

 private:
  using Index = std::uint16_t;  ///< Into `elements_`. 0 is the document, and also means none.

  struct Name {
    std::uint64_t key = 0;
    Index innermost = 0;
    bool closed_early = false;  ///< A browser may still have one open.
  };

  struct Element {
    Style style;
    Layout layout = Layout::block;
    Name* name = nullptr;
    Index outer_namesake = 0;
    Index flow = 0;   ///< Where text goes. Browsers move text between the cells of a table out of it.
    Index scope = 0;  ///< The innermost cell or other part of a table, which other end tags do not cross.
  };

  Index innermost(std::uint64_t tag);
  void close_in_scope(std::uint64_t tag, bool by_end_tag = false);
  void close_implied_by(std::uint64_t tag, Layout layout);
  void close_cell_content();
  void close_early(std::size_t index);
  void close_from(std::size_t index);
  void apply_doubts(std::size_t index);

  std::vector<Element> elements_;
  std::array<Name, 256> names_;
  std::size_t doubted_text_ = 0;  ///< How many of the outermost elements have a doubtful size and colour.
  std::size_t doubted_backgrounds_ = 0;
  bool overfull_ = false;
  bool any_closed_early_ = false;
  bool rearranged_ = false;
};

}  // namespace thresher
