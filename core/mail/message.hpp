#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/mail/defect.hpp"
#include "core/time.hpp"

namespace thresher {

/// A message is judged on this many of its first bytes.
inline constexpr std::size_t kMaxMessageBytes = std::size_t{32} << 20;

struct Header {
  std::string name;   ///< In lower case.
  std::string value;  ///< Unfolded, decoded and trimmed, with each run of white space as one space.

  bool operator==(const Header&) const = default;
};

/// A MIME part, container or leaf.
struct Part {
  std::string type;           ///< In lower case: "text/html". "text/plain" if not declared.
  std::string charset;        ///< As declared, in lower case. May be empty.
  std::string encoding;       ///< The transfer encoding as declared, in lower case. May be empty.
  std::string file_name;      ///< Decoded. May be empty.
  bool attachment = false;    ///< Offered as a file instead of shown.
  bool splits_words = false;  ///< format=flowed with delsp=yes: a line may end within a word.

  bool operator==(const Part&) const = default;
};

/// An address that the shown text refers to: in HTML, or written out in plain text.
struct Link {
  enum class Kind { anchor, image, form, written };

  Kind kind = Kind::anchor;
  std::string url;   ///< Its first 256 bytes.
  std::string host;  ///< In lower case, without user or port. Empty for "mailto:", "cid:" and the like.
  std::string text;  ///< The first 256 bytes of an anchor's visible text.

  bool operator==(const Link&) const = default;
};

/// What the HTML parts use. Each list is in lower case, in order of first use and without repeats.
struct Markup {
  std::vector<std::string> attributes;  ///< "font.color"
  std::vector<int> font_sizes;          ///< Of text, in pixels.
  std::vector<std::uint32_t> colours;   ///< Of text, as 0xRRGGBB.

  bool operator==(const Markup&) const = default;
};

/// A message as its reader sees it. All text is valid UTF-8 without NULs, and lines end in LF.
struct Message {
  std::vector<Header> headers;  ///< In order. Includes those added at delivery, except Date and From.

  /// What a mail client shows, trimmed: inline text parts, one part of each multipart/alternative,
  /// and attached messages with their From and Subject.
  std::string text;
  std::string hidden_text;  ///< What the HTML holds but keeps from view.
  std::string other_text;   ///< Alternatives that are not shown, and the start of attached text files.

  std::vector<Part> parts;  ///< Depth first, beginning with the message itself.
  std::vector<Link> links;  ///< In order, with repeats.
  Markup markup;
  std::vector<Defect> defects;  ///< Without repeats.

  /// A hash of the content of all parts. Line breaks do not change it.
  std::uint64_t body_hash = 0;

  /// The first header with this lower-case name, or nothing.
  std::string_view header(std::string_view name) const;

  bool has(Defect defect) const;

  /// Adds the defect unless it is there.
  void note(Defect defect);

  bool operator==(const Message&) const = default;
};

/// Accepts any bytes, in time and memory linear in their number. Line ends, a byte order mark, an mbox
/// "From " line, ">From " quoting and trailing blank lines make no difference, and neither do the changes
/// that as_received.hpp lists. Safe on any thread.
Message parse_message(std::string_view bytes);

/// Fills only `headers` and their defects. Does not look past them, so the start of a file will do.
Message parse_headers(std::string_view bytes);

/// True for bytes that begin with a mail header or are plain text; false for empty, encrypted or binary ones.
bool looks_like_mail(std::string_view bytes);

/// The address in From, in lower case and without the display name. Empty if there is none.
std::string sender_address(const Message& message);

/// The display name in the value of a header such as From, without quotes: "Pat" of `"Pat" <pat@example.org>`
/// and of `pat@example.org (Pat)`. A value in neither form is returned whole.
std::string_view display_name_in(std::string_view value);

/// The addresses in the value of a header such as To, in lower case and without display names.
std::vector<std::string> addresses_in(std::string_view value);

/// The Subject without the tags that spam filters put before it, such as "[SPAM]" and "***SPAM***".
std::string_view untagged_subject(const Message& message);

/// The host of a URL, as in `Link::host`. Also accepts "www.example.com/path".
std::string host_of(std::string_view url);

/// When the message arrived, by its newest Received header or else its Date.
std::optional<Time> arrival_time(const Message& message);

}  // namespace thresher
