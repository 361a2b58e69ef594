#include "core/mail/body_text.hpp"

#include <algorithm>
#include <optional>

#include "core/mail/body_hash.hpp"
#include "core/mail/html/reader.hpp"
#include "core/mail/links.hpp"
#include "core/mail/transfer_encoding.hpp"
#include "core/text/ascii.hpp"
#include "core/text/charset.hpp"
#include "core/text/lines.hpp"

namespace thresher {
namespace {

constexpr std::string_view kSoftBreak = " \n";

// HTML may declare its charset itself, in a <meta> near its start.
std::string meta_charset(std::string_view html) {
  constexpr std::size_t kSearched = 1024;
  constexpr std::string_view kKey = "charset=";
  html = html.substr(0, kSearched);
  const std::size_t key = ascii::find(html, kKey, ascii::find(html, "<meta"));
  if (key == std::string_view::npos) return {};
  const std::size_t start =
      ascii::skip(html, key + kKey.size(), [](char c) { return c == '"' || c == '\''; });
  const std::size_t end =
      ascii::skip(html, start, [](char c) { return ascii::is_alnum(c) || c == '-' || c == '_'; });
  const std::string label = ascii::lower(html.substr(start, end - start));
  // We just read the declaration as ASCII, so the text cannot be UTF-16.
  return label.starts_with("utf-16") || label == "unicode" ? "" : label;
}

std::string transfer_decode(const Part& part, std::string_view encoded, bool html, Message& message) {
  const TransferEncoding encoding = transfer_encoding_named(part.encoding);
  std::string bytes;
  if (encoding == TransferEncoding::unknown) message.note(Defect::unknown_encoding);
  if (encoding != TransferEncoding::base64) {
    bytes = encoded;
  } else if (!decode_base64(encoded, bytes)) {
    message.note(Defect::bad_base64);
  }
  if (!html) remove_from_quoting(bytes);  // In HTML the ">" may close a tag.
  if (encoding != TransferEncoding::quoted_printable) return bytes;
  bytes = decode_quoted_printable(bytes);
  if (!html) remove_from_quoting(bytes);  // As in a copy that Sendmail has decoded.
  return bytes;
}

// RFC 3676 with delsp=yes: a line that ends in a space goes on in the next, if that is quoted as deeply.
std::string join_flowed_lines(std::string_view text) {
  std::string joined;
  joined.reserve(text.size());
  std::optional<std::size_t> flowing_depth;
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const std::size_t depth = ascii::skip(line, 0, [](char c) { return c == '>'; });
    const std::string_view content = line.substr(line.substr(depth).starts_with(' ') ? depth + 1 : depth);
    const bool signature = content == "-- \n";
    if (flowing_depth == depth && !signature) {
      joined.resize(joined.size() - kSoftBreak.size());
      joined += content;
    } else {
      joined += line;
    }
    flowing_depth = content.ends_with(kSoftBreak) && !signature ? std::optional(depth) : std::nullopt;
  }
  return joined;
}

void trim_in_place(std::string& text) {
  text.resize(ascii::trim_end(text).size());
  text.erase(0, ascii::skip(text, 0, ascii::is_blank));
}

}  // namespace

BodyText::BodyText(Message& message) : message_(message) {}

BodyText::~BodyText() = default;

void BodyText::add_part(const Part& part, std::string_view encoded) {
  const bool html = part.type.ends_with("html");
  if (encoded.empty()) return;
  std::string text = transfer_decode(part, encoded, html, message_);
  message_.body_hash = hash_text(text, message_.body_hash);
  const Charset charset(html && part.charset.empty() ? meta_charset(text) : part.charset);
  if (!charset.known()) message_.note(Defect::unknown_charset);
  text = charset.to_utf8(std::move(text));
  text.erase(0, text.size() - without_byte_order_mark(text).size());
  if (text.find(kReplacementCharacter) != std::string::npos) message_.note(Defect::invalid_text);
  if (text.find('\0') != std::string::npos) {
    message_.note(Defect::nul_byte);
    std::erase(text, '\0');
  }
  normalise_line_ends(text);
  if (part.splits_words) text = join_flowed_lines(text);
  if (!html) return add_line(ascii::trim(text));
  if (!html_) html_ = std::make_unique<HtmlReader>(message_);
  html_->read(text);
}

void BodyText::add_line(std::string_view line) {
  if (line.empty()) return;
  if (message_.text.empty()) message_.text.reserve(line.size() + 1);
  message_.text.append(line).push_back('\n');
}

void BodyText::move_to_other_text(std::size_t begin, std::size_t end) {
  if (begin == end) return;
  if (!other_ranges_.empty() && other_ranges_.back().second == begin) {
    other_ranges_.back().second = end;
  } else {
    other_ranges_.emplace_back(begin, end);
  }
}

void BodyText::finish() {
  if (!other_ranges_.empty()) {
    std::ranges::sort(other_ranges_);
    const std::string all = std::exchange(message_.text, {});
    std::size_t done = 0;
    for (auto [begin, end] : other_ranges_) {
      if (end <= done) continue;
      begin = std::max(begin, done);
      message_.text.append(all, done, begin - done);
      message_.other_text.append(all, begin, end - begin);
      done = end;
    }
    message_.text.append(all, done);
  }
  trim_in_place(message_.text);
  trim_in_place(message_.hidden_text);
  trim_in_place(message_.other_text);
  add_written_links(message_);
}

}  // namespace thresher
