#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/mail/html/element_kinds.hpp"
#include "core/mail/html/style.hpp"

namespace thresher {

/// The elements that enclose the current position, with their styles. Closes elements at least as
/// early as a browser does, so that a style never hides more than it would there. Each call takes
/// amortised constant time.
class OpenElements {
 public:
  static constexpr std::size_t kMaxDepth = 1024;
  static constexpr std::size_t kMaxNames = 256;
  static constexpr std::size_t kMaxRestyledBytes = std::size_t{4} << 20;

  OpenElements();

  void open(const Tag& tag, Layout layout, const Stylesheet& sheet);
  void close(std::uint64_t tag);

  /// Call when `sheet` has grown: its rules also apply to the elements that are open already.
  void restyle(const Stylesheet& sheet);

  /// Whether a browser may have an <svg> or <math> open, inside which it parses by other rules.
  bool may_be_foreign() const;

  /// Starts a new document.
  void clear();

  /// The style of text at the current position.
  const Style& style() const { return elements_[elements_.back().flow].style; }

  /// Whether an element was left out or not restyled, because of a limit.
  bool over_limit() const { return over_limit_; }

  /// False once a browser may have rearranged the elements in a way that we do not follow.
  bool reliable() const { return !over_limit_ && !rearranged_; }

  /// Whether a browser may have moved text that was hidden at first to where it shows.
  bool uncovered_text() const { return uncovered_text_; }

 private:
  using Index = std::uint16_t;  ///< Into `elements_`. 0 is the document, and also means none.

  /// What is known about the elements with one name.
  struct Name {
    std::uint64_t key = 0;
    Index innermost = 0;
    bool closed_early = false;  ///< A browser may still have one open.
  };

  struct Element {
    Style style;
    std::string_view source;  ///< Its start tag.
    Layout layout = Layout::block;
    Name* name = nullptr;
    Index outer_with_same_name = 0;
    Index flow = 0;   ///< Where text goes. Browsers move text between the cells of a table out of it.
    Index scope = 0;  ///< The innermost cell or other part of a table, which other end tags do not cross.
    Index block = 0;  ///< The innermost element that browsers may move out of a formatting one.
  };

  Name state_of(std::uint64_t tag) const;
  Index innermost(std::uint64_t tag) const { return state_of(tag).innermost; }
  void close_in_scope(std::uint64_t tag, bool by_end_tag = false);
  void close_implied_by(std::uint64_t tag, Layout layout);
  void close_paragraph_before_table();
  void close_cell_content();
  bool close_early(std::size_t index);  ///< Returns whether a block that hides its text was among them.
  void close_from(std::size_t index);
  void doubt_backgrounds();
  void apply_doubts(std::size_t index);

  std::vector<Element> elements_;
  std::map<std::uint64_t, Name> names_;
  std::size_t doubted_text_ = 0;  ///< This many of the outermost elements have a size and colour in doubt.
  std::size_t doubted_backgrounds_ = 0;  ///< This many have a background in doubt.
  std::size_t restyled_bytes_ = 0;
  bool uncovered_text_ = false;
  bool over_limit_ = false;
  bool formatting_closed_early_ = false;
  bool hiding_block_closed_early_ = false;
  bool rearranged_ = false;
};

}  // namespace thresher
