#include "core/mail/mime.hpp"

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/mail/body_hash.hpp"
#include "core/mail/body_text.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/transfer_encoding.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"

namespace thresher {
namespace {

// Of the parts of a multipart/alternative, a client shows the last one with the highest rank.
enum class DisplayRank : std::uint8_t { nothing, other_text, plain, html };

bool is_attached_message(const Part& part) {
  return part.type == "message/rfc822" || part.type == "message/global" || part.type == "message/news";
}

DisplayRank display_rank_of(const Part& part) {
  const std::string_view type = part.type;
  if (type == "text/html") return DisplayRank::html;
  if (type == "text/plain" || type.starts_with("multipart/")) return DisplayRank::plain;
  return type.starts_with("text/") || type.starts_with("message/") ? DisplayRank::other_text
                                                                   : DisplayRank::nothing;
}

bool is_shown(const Part& part, std::size_t depth) {
  return display_rank_of(part) != DisplayRank::nothing && (!part.attachment || depth == 0);
}

// Walks the parts with a stack of its own, so that no depth or number of parts makes it stop early.
class MimeParser {
 public:
  /// `decoding_budget` is how many more bytes of encoded attached messages may be unpacked.
  MimeParser(std::string_view bytes, Message& message, BodyText& text, std::size_t& decoding_budget)
      : rest_(bytes), message_(message), text_(text), decoding_budget_(decoding_budget) {}

  DisplayRank parse(const ContentFields& fields, std::size_t depth) {
    read_part(fields, "text/plain", depth);
    while (!rest_.empty()) {
      const Delimiter delimiter = *delimiter_at(rest_, Match::start);
      take_line(rest_);
      while (open_.size() > delimiter.level + 1 && (!delimiter.loose || open_.back().loose))
        close_multipart(false);
      in_loose_part_ = delimiter.loose || open_[delimiter.level].loose;
      met_loose_delimiter_ |= delimiter.loose;
      if (delimiter.closes) {
        close_multipart(true);
        read_epilogue();
      } else {
        end_child(open_.back());
        const Multipart& parent = open_[delimiter.level];
        read_part(read_fields(false), parent.digest ? "message/rfc822" : "text/plain", parent.depth + 1);
      }
    }
    while (!open_.empty()) close_multipart(false);
    return rank_;
  }

 private:
  using Levels = std::map<std::string, std::size_t, std::less<>>;
  static constexpr std::size_t kNoLevel = -1;

  struct Multipart {
    Levels::iterator boundary;
    std::size_t shadowed_level = kNoLevel;  ///< Of an outer multipart with the same boundary.
    std::size_t depth = 0;
    bool alternative = false;
    bool digest = false;
    bool loose = false;  ///< It lies in a part that a loose delimiter opened.
    DisplayRank best_rank = DisplayRank::nothing;
    DisplayRank child_rank = DisplayRank::nothing;
    std::size_t begin = 0;        ///< Where the best alternative so far begins in the message's text.
    std::size_t child_begin = 0;  ///< Where the current part begins there.
  };

  struct Delimiter {
    std::size_t level = 0;
    bool closes = false;
    bool loose = false;  ///< There is more after the boundary on its line.
  };

  // A line with more after its boundary is a "loose" delimiter. RFC 2046 and Dovecot accept it, but strict
  // clients do not, so a sender could use it to hide text from either. In shown text we read it as text.
  // Elsewhere it opens a part, but that part must not hide what strict clients show: it closes none of their
  // multiparts, takes over none of their boundaries, and displaces no alternative.
  enum class Match : std::uint8_t { whole_line, start };

  std::optional<Delimiter> delimiter_at(std::string_view bytes, Match match) const {
    if (open_.empty() || !bytes.starts_with("--")) return std::nullopt;
    const std::string_view name = ascii::trim_end(take_line(bytes).substr(2));
    if (const auto found = levels_.find(name); found != levels_.end()) return Delimiter{found->second, false};
    if (name.ends_with("--")) {
      const auto found = levels_.find(name.substr(0, name.size() - 2));
      if (found != levels_.end()) return Delimiter{found->second, true};
    }
    if (match == Match::whole_line) return std::nullopt;
    std::optional<Delimiter> innermost;
    for (const Multipart& open : std::span(open_).last(std::min(open_.size(), kMaxLooseBoundaries))) {
      if (name.starts_with(open.boundary->first))
        innermost = Delimiter{.level = open.boundary->second, .loose = true};
    }
    return innermost;
  }

  // Takes everything up to the next delimiter. Searching for "-" skips base64 quickly, since it has none.
  std::string_view take_content(Match match) {
    std::size_t at = open_.empty() ? rest_.size() : ascii::find_or_end(rest_, '-');
    while (at < rest_.size() &&
           !((at == 0 || rest_[at - 1] == '\n') && delimiter_at(rest_.substr(at), match))) {
      at = ascii::find_or_end(rest_, '-', ascii::find_or_end(rest_, '\n', at));
    }
    std::string_view content = rest_.substr(0, at);
    rest_.remove_prefix(at);
    if (!rest_.empty()) {  // The line end before a delimiter belongs to it.
      if (content.ends_with('\n')) content.remove_suffix(1);
      if (content.ends_with('\r')) content.remove_suffix(1);
    }
    return content;
  }

  // A line that is not a header starts the content. But if a Content-* header follows it, clients skip the
  // line and obey that header, so we do too, and keep the line as text.
  ContentFields read_fields(bool of_message) {
    if (of_message) rest_ = without_postmark(rest_);
    ContentFields fields;
    std::optional<std::string_view> stray;
    while (!rest_.empty() && !take_blank_line(rest_) && !delimiter_at(rest_, Match::whole_line)) {
      const std::string_view here = rest_;
      const auto field = take_field(rest_);
      if (!field) {
        take_line(rest_);
        if (!stray) stray = here;
      } else if (fields.keep_if_content_field(*field)) {
        if (stray) text_.add_part({}, stray->substr(0, stray->size() - here.size()));
        stray.reset();
      } else if (of_message && !stray &&
                 (ascii::equals(field->name, "from") || ascii::equals(field->name, "subject"))) {
        text_.add_line(decode_field(field->value, message_));
      }
    }
    if (stray) rest_ = *stray;
    return fields;
  }

  // Leaves `rest_` at a delimiter or empty.
  void read_part(ContentFields fields, std::string_view default_type, std::size_t depth) {
    Part part = describe_part(fields, default_type, message_);
    while (is_attached_message(part) && !is_encoded(part)) {
      list_part(std::move(part), depth++);
      fields = read_fields(true);
      part = describe_part(fields, "text/plain", message_);
    }
    if (part.type.starts_with("multipart/")) {
      open_multipart(part, parameter_of(fields.type, "boundary"), depth);
    } else if (is_attached_message(part)) {
      return read_encoded_message(part, depth);
    } else {
      read_leaf(part, take_content(is_shown(part, depth) ? Match::whole_line : Match::start), depth);
    }
    list_part(std::move(part), depth);
  }

  static bool is_encoded(const Part& part) {
    const TransferEncoding encoding = transfer_encoding_named(part.encoding);
    return encoding == TransferEncoding::base64 || encoding == TransferEncoding::quoted_printable;
  }

  void read_leaf(const Part& part, std::string_view content, std::size_t depth) {
    const DisplayRank rank = display_rank_of(part);
    if (is_shown(part, depth)) {
      text_.add_part(part, content);
      return raise_rank(rank);
    }
    message_.body_hash = hash_attachment(content, message_.body_hash);
    if (rank == DisplayRank::nothing) return;
    const std::size_t begin = text_.position();
    const std::uint64_t hash = message_.body_hash;
    text_.add_part(part, first_lines(content));
    message_.body_hash = hash;  // The cut text is not hashed, since line breaks move the cut.
    text_.move_to_other_text(begin, text_.position());
  }

  // The start of an attached text file. Each line end counts as one byte, so CRLF and LF give the same cut.
  static std::string_view first_lines(std::string_view content) {
    std::string_view rest = content;
    for (std::size_t left = kMaxAttachedTextBytes; !rest.empty();) {
      const std::string_view line = ascii::trim_end(take_line(rest));
      if (line.size() >= left) return content.substr(0, line.data() - content.data() + left);
      left -= line.size() + 1;
    }
    return content;
  }

  void read_encoded_message(Part& part, std::size_t depth) {
    list_part(Part(part), depth);
    const std::string_view content = take_content(Match::whole_line);
    if (content.size() > decoding_budget_ || nesting_ == kMaxPartDepth) {
      message_.note(Defect::nested_too_deep);
      part.attachment = false;
      return read_leaf(part, content, depth);
    }
    decoding_budget_ -= content.size();
    std::string bytes;
    if (transfer_encoding_named(part.encoding) == TransferEncoding::base64) {
      decode_base64(content, bytes);
    } else {
      bytes = decode_quoted_printable(content);
    }
    MimeParser inner(bytes, message_, text_, decoding_budget_);
    inner.nesting_ = nesting_ + 1;
    raise_rank(inner.parse(inner.read_fields(true), depth + 1));
    met_loose_delimiter_ |= inner.met_loose_delimiter_;
  }

  void open_multipart(const Part& part, std::string boundary, std::size_t depth) {
    boundary.resize(ascii::trim_end(boundary).size());
    const bool has_boundary = !boundary.empty() && !(in_loose_part_ && is_open_boundary(boundary));
    if (has_boundary) {
      const auto entry = levels_.try_emplace(std::move(boundary), kNoLevel).first;
      open_.push_back({.boundary = entry,
                       .shadowed_level = std::exchange(entry->second, open_.size()),
                       .depth = depth,
                       .alternative = part.type == "multipart/alternative",
                       .digest = part.type == "multipart/digest",
                       .loose = in_loose_part_,
                       .begin = text_.position(),
                       .child_begin = text_.position()});
    }
    // A client that finds no part shows the preamble.
    const std::string_view start = rest_;
    const Match match = has_boundary && in_loose_part_ ? Match::start : Match::whole_line;
    const std::string_view preamble = take_content(match);
    const auto next = delimiter_at(rest_, match);
    if (!has_boundary || !next || next->level + 1 != open_.size() || next->closes) {
      message_.note(Defect::missing_boundary);
      text_.add_part(part, preamble);
      raise_rank(DisplayRank::plain);
    }
    if (!has_boundary) return;
    rest_ = start;  // A loose delimiter may open a part earlier.
    take_content(Match::start);
  }

  // Whether a line with this boundary would be a delimiter already.
  bool is_open_boundary(const std::string& boundary) const {
    return delimiter_at("--" + boundary, Match::whole_line).has_value();
  }

  void read_epilogue() {
    const std::size_t begin = text_.position();
    text_.add_part({}, ascii::trim(take_content(Match::start)));
    text_.move_to_other_text(begin, text_.position());
  }

  void end_child(Multipart& multipart) {
    if (met_loose_delimiter_) multipart.alternative = false;
    if (multipart.alternative && multipart.child_rank >= multipart.best_rank) {
      text_.move_to_other_text(multipart.begin, multipart.child_begin);
      multipart.begin = multipart.child_begin;
    } else if (multipart.alternative) {
      text_.move_to_other_text(multipart.child_begin, text_.position());
    }
    multipart.best_rank =
        std::max(multipart.best_rank, std::exchange(multipart.child_rank, DisplayRank::nothing));
    multipart.child_begin = text_.position();
  }

  void close_multipart(bool by_delimiter) {
    if (!by_delimiter) message_.note(Defect::unclosed_multipart);
    Multipart multipart = open_.back();
    open_.pop_back();
    end_child(multipart);
    multipart.boundary->second = multipart.shadowed_level;
    if (multipart.shadowed_level == kNoLevel) levels_.erase(multipart.boundary);
    raise_rank(multipart.best_rank);
  }

  // Tells the enclosing multipart what its current part has to show.
  void raise_rank(DisplayRank rank) {
    DisplayRank& current = open_.empty() ? rank_ : open_.back().child_rank;
    current = std::max(current, rank);
  }

  void list_part(Part&& part, std::size_t depth) {
    if (depth > kMaxPartDepth) message_.note(Defect::nested_too_deep);
    if (message_.parts.size() == kMaxParts) return message_.note(Defect::too_many_parts);
    message_.parts.push_back(std::move(part));
  }

  std::string_view rest_;
  Message& message_;
  BodyText& text_;
  std::size_t& decoding_budget_;
  std::size_t nesting_ = 0;  ///< How many encoded messages enclose these bytes.
  std::vector<Multipart> open_;
  Levels levels_;  ///< The place in `open_` of the innermost multipart with each boundary.
  DisplayRank rank_ = DisplayRank::nothing;
  /// To strict clients, the current part is still a preamble, an epilogue or an attachment.
  bool in_loose_part_ = false;
  bool met_loose_delimiter_ = false;
};

}  // namespace

void read_body(const ContentFields& fields, std::string_view body, Message& message) {
  BodyText text(message);
  std::size_t decoding_budget = 2 * kMaxMessageBytes;
  MimeParser(body, message, text, decoding_budget).parse(fields, 0);
  text.finish();
}

}  // namespace thresher
