#include "core/mail/html/open_elements.hpp"

#include <span>
#include <utility>

namespace thresher {

OpenElements::OpenElements() {
  constexpr std::size_t kUsualDepth = 24;
  elements_.reserve(kUsualDepth);
  elements_.emplace_back();
}

OpenElements::Name OpenElements::state_of(std::uint64_t tag) const {
  const auto found = names_.find(tag);
  return found == names_.end() ? Name{} : found->second;
}

void OpenElements::open(const Tag& tag, Layout layout, const Stylesheet& sheet) {
  const std::uint64_t group = tag_group_of(tag.key);
  // Browsers ignore the parts of a table outside one.
  if (is_table_part(layout) && layout != Layout::table && innermost("table"_key) == 0) return;
  if (group == "head"_key) return;
  const bool root = group == "body"_key || group == "html"_key;
  if (root && elements_.size() > innermost("html"_key) + 1U) {
    rearranged_ |= !tag.attributes.empty();  // A browser adds them to the root that is open already.
    return;
  }
  rearranged_ |= group == "template"_key;
  const bool foreign = style().uncertain && may_be_foreign();
  const std::size_t depth = elements_.size();
  close_implied_by(group, layout);
  rearranged_ |= foreign && elements_.size() < depth;  // In SVG and MathML, no start tag ends an element.
  // A column paints the cells that come after it.
  if (group == "col"_key && style().of_child(tag, sheet).background != style().background)
    doubt_backgrounds();
  if (layout == Layout::empty || layout == Layout::line_break) return;
  if (names_.size() == kMaxNames || elements_.size() == kMaxDepth) {
    over_limit_ = true;
    return;
  }
  Name* name = &names_.try_emplace(group, Name{.key = group}).first->second;
  const Element& parent = elements_.back();
  const Style& inherited = is_table_part(layout) ? parent.style : style();
  Style own = inherited.of_child(tag, sheet);
  const bool second_root = root && name->innermost != 0;  // It only adds attributes that the first lacks.
  if ((has_special_parsing(tag.key) || second_root) && (own.hides_text() || own != inherited)) {
    if (own.hides_text()) own = {.removed = inherited.removed, .background = Colour::unknown()};
    own.uncertain = true;
  }
  // A browser opens formatting elements again inside the next block, where their style wins.
  own.uncertain |= formatting_closed_early_ && layout == Layout::block && own.hides_text();
  const auto index = static_cast<Index>(elements_.size());
  elements_.push_back({.style = own,
                       .source = tag.source,
                       .layout = layout,
                       .name = name,
                       .outer_with_same_name = std::exchange(name->innermost, index),
                       .flow = is_table_frame(layout) ? parent.flow : index,
                       .scope = is_table_part(layout) ? index : parent.scope,
                       .block = layout == Layout::block || group == "button"_key ? index : parent.block});
}

void OpenElements::restyle(const Stylesheet& sheet) {
  constexpr std::size_t kLeastCost = 64;
  Declarations all;
  const auto add = [&](const Declarations& rules, const Style& styled) {
    if (styled.is_repainted_by(rules)) doubt_backgrounds();
    all.merge(rules);
  };
  for (const std::uint64_t implied : {"html"_key, "body"_key}) {
    if (innermost(implied) == 0) add(sheet.match(implied, {}, {}), elements_.front().style);
  }
  if (innermost("table"_key) != 0) add(rules_for_implied_rows(sheet), style());
  Tag tag;
  for (const Element& element : std::span(elements_).subspan(1)) {
    restyled_bytes_ += std::max(element.source.size(), kLeastCost);
    over_limit_ |= restyled_bytes_ > kMaxRestyledBytes;
    if (over_limit_) return;
    read_tag(element.source, 0, tag);
    add(rules_for(tag, sheet), element.style);
  }
  rearranged_ |= style().hides_text() && all != Declarations{};
  all.background = {};
  for (Element& element : elements_) element.style.allow_for(all);
}

bool OpenElements::may_be_foreign() const {
  const auto may_be_open = [&](std::uint64_t tag) {
    const Name name = state_of(tag);
    return name.innermost != 0 || name.closed_early;
  };
  return over_limit_ || may_be_open("svg"_key) || may_be_open("math"_key);
}

void OpenElements::close_implied_by(std::uint64_t tag, Layout layout) {
  if (tag == "a"_key && innermost(tag) != 0 && innermost(tag) < elements_.back().scope) rearranged_ = true;
  if (closes_same_group(tag)) close_in_scope(tag);
  if (layout == Layout::block || tag == "hr"_key) close_in_scope("p"_key);
  const bool precedes_rows = tag == "caption"_key || tag == "colgroup"_key || tag == "col"_key;
  if (precedes_rows && innermost("table"_key) != 0) layout = Layout::row_group;
  if (!is_table_part(layout)) return;
  if (layout == Layout::table) {
    close_paragraph_before_table();
    if (is_table_frame(elements_[elements_.back().scope].layout)) close("table"_key);
    return;
  }
  // A cell ends what is open in its row, a row what is open in its group, and so on.
  close_cell_content();
  while (elements_.back().layout <= layout) close_from(elements_[elements_.size() - 2].scope + 1);
}

// Without a modern doctype, the paragraph stays open around the table.
void OpenElements::close_paragraph_before_table() {
  const Style inside = style();
  close_in_scope("p"_key);
  if (inside == style()) return;
  if (inside.background != style().background) doubt_backgrounds();
  rearranged_ |= (style().hides_text() && !inside.hides_text()) || inside.effects != style().effects;
}

void OpenElements::close(std::uint64_t tag) {
  if (tag == "body"_key || tag == "html"_key) return;  // What follows them is shown as part of the body.
  const Layout layout = layout_of(tag);
  if (!is_table_part(layout)) return close_in_scope(tag_group_of(tag), true);
  const Index table = innermost("table"_key);
  if (table == 0) return;
  const Index index = innermost(tag);
  if (index >= table) {
    close_cell_content();
    close_from(index);
  } else if (tag == "tr"_key || tag == "tbody"_key) {
    close_implied_by(tag, layout);  // Browsers supply these where they are missing.
  }
}

// What is left open in a cell ends with it. What is left open between cells is opened again after the table.
void OpenElements::close_cell_content() {
  const Index scope = elements_.back().scope;
  if (elements_[scope].layout == Layout::cell) return close_from(scope + 1);
  close_early(scope + 1);
}

void OpenElements::clear() {
  close_from(1);
  elements_.front() = {};
  doubted_text_ = doubted_backgrounds_ = 0;
  rearranged_ = uncovered_text_ = hiding_block_closed_early_ = formatting_closed_early_ = false;
  names_.clear();
}

void OpenElements::close_in_scope(std::uint64_t tag, bool by_end_tag) {
  const Name name = state_of(tag);
  const Index index = name.innermost;
  const bool certain = index + 1U == elements_.size() && (by_end_tag || tag == "p"_key || tag == "li"_key);
  // In a browser, this tag may end the element that hides the text.
  if (!certain && name.closed_early && style().hides_text()) rearranged_ = true;
  if (name.closed_early && is_formatting(tag)) {
    const Style& block = elements_[elements_.back().block].style;
    uncovered_text_ |= hiding_block_closed_early_ || (!certain && block.hides_text() && !block.removed);
  }
  if (index <= elements_.back().scope) return;
  if (certain) return close_from(index);
  const bool shows = !elements_[index].style.hides_text();
  uncovered_text_ |= close_early(index) && shows && is_formatting(tag);
}

// Closes elements that a browser may keep open or open again. They may go on making text visible there, so
// whatever they changed in the style is in doubt from here on.
bool OpenElements::close_early(std::size_t index) {
  bool hiding_block = false;
  for (std::size_t i = index; i < elements_.size(); ++i) {
    elements_[i].name->closed_early = true;
    const Style& inner = elements_[i].style;
    const Style& outer = elements_[elements_[i - 1].flow].style;
    formatting_closed_early_ |= is_formatting(elements_[i].name->key);
    hiding_block |= elements_[i].block == i && inner.hides_text();
    rearranged_ |= (inner.effects && !outer.effects) || (outer.clipped && !inner.clipped);
    elements_[elements_[index - 1].flow].style.exact_size &= inner.exact_size;
    if (inner.background != outer.background) doubted_backgrounds_ = index;
    if (inner.colour != outer.colour || inner.font_pixels > outer.font_pixels ||
        (outer.invisible && !inner.invisible) || (outer.hides_text() && !inner.hides_text())) {
      doubted_text_ = index;
    }
  }
  close_from(index);
  hiding_block_closed_early_ |= hiding_block;
  return hiding_block;
}

void OpenElements::close_from(std::size_t index) {
  for (; elements_.size() > index; elements_.pop_back()) {
    elements_.back().name->innermost = elements_.back().outer_with_same_name;
  }
  doubted_text_ = std::min(doubted_text_, elements_.size());
  doubted_backgrounds_ = std::min(doubted_backgrounds_, elements_.size());
  apply_doubts(elements_.size() - 1);
  apply_doubts(elements_.back().flow);
}

void OpenElements::doubt_backgrounds() {
  doubted_backgrounds_ = elements_.size();
  close_from(elements_.size());
}

// An element's style is corrected only when it is innermost again, so closing takes constant time at any
// depth.
void OpenElements::apply_doubts(std::size_t index) {
  Style& doubted = elements_[index].style;
  if (index < doubted_backgrounds_) doubted.background = Colour::unknown();
  if (index >= doubted_text_) return;
  if (doubted.colour.is_known()) doubted.colour = Colour::unknown();
  if (doubted.font_pixels < Style::kSmallestLegiblePixels) doubted.font_pixels = Style::kUsualFontPixels;
  doubted.invisible = doubted.exact_size = false;
}

}  // namespace thresher
