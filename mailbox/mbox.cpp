#include "mailbox/mbox.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/mail/fields.hpp"
#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"

namespace thresher {
namespace {

constexpr std::string_view kSeparator = "\nFrom ";

// Enough for a "From " line and the name of the header after it.
constexpr std::size_t kLookAhead = 1024;

// How much beyond the limit on a message may gather before it is dropped.
constexpr std::size_t kMaxExcess = 64 * kLookAhead;

// A time of day and a year, as in "Sat Jan  2 11:00:00 2027".
bool has_time_and_year(std::string_view line) {
  constexpr std::size_t kYearDigits = 4;
  bool time = false;
  bool year = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t end = ascii::skip(line, at, ascii::is_digit);
    time |= end > at && end + 1 < line.size() && line[end] == ':' && ascii::is_digit(line[end + 1]);
    year |= end == at + kYearDigits;
    at = end;
  }
  return time && year;
}

bool starts_with_dated_line(std::string_view bytes) {
  return has_time_and_year(take_line(bytes));
}

}  // namespace

MessageSplitter::MessageSplitter(ReadMore read_more, Format format)
    : read_more_(std::move(read_more)), format_(format) {}

bool MessageSplitter::read_more() {
  const std::size_t old_size = buffer_.size();
  if (!read_more_(buffer_)) return false;
  if (bare_cr_) std::replace(buffer_.begin() + old_size, buffer_.end(), '\r', '\n');
  return true;
}

bool MessageSplitter::fill(std::size_t size) {
  while (buffer_.size() < size) {
    if (!read_more()) return false;
  }
  return true;
}

void MessageSplitter::start() {
  started_ = true;
  fill(kLookAhead);
  const std::string_view head = std::string_view(buffer_).substr(0, kLookAhead);
  bare_cr_ = head.starts_with("From ") && has_bare_cr_line_ends(head);
  if (bare_cr_) std::ranges::replace(buffer_, '\r', '\n');
  std::string_view rest = std::string_view(buffer_).substr(0, kLookAhead);
  const std::size_t size = rest.size();
  rest = without_byte_order_mark(rest);
  while (take_blank_line(rest)) {
  }
  // Blank lines before the first header are dropped. Before a body without headers, they are part of the
  // message.
  std::string_view probe = rest;
  const bool is_mbox = starts_with_postmark(rest);
  if (is_mbox || take_field(probe)) begin_ = size - rest.size();
  dated_ = starts_with_dated_line(rest);
  if (!is_mbox) format_ = Format::message;
}

// Some writers leave "From " unquoted in bodies, so a separator must also be like the file's first line.
bool MessageSplitter::is_separator(std::size_t at) const {
  const std::string_view before = std::string_view(buffer_).substr(0, at);
  const std::string_view rest = std::string_view(buffer_).substr(at, kLookAhead);
  if (!starts_with_postmark(rest)) return false;
  return starts_with_dated_line(rest) ||
         (!dated_ && (before.ends_with("\n\n") || before.ends_with("\n\r\n")));
}

// Where the next message begins, or npos. Drops what this one has beyond the limit on its size.
std::size_t MessageSplitter::find_separator() {
  for (std::size_t at = begin_;;) {
    const void* found =
        memmem(buffer_.data() + at, buffer_.size() - at, kSeparator.data(), kSeparator.size());
    if (found != nullptr) {
      at = static_cast<const char*>(found) - buffer_.data() + 1;
      fill(at + kLookAhead);
      if (is_separator(at)) return at;
    } else {
      at = std::max(at, buffer_.size() - std::min(buffer_.size(), kSeparator.size()));
    }
    if (const std::size_t limit = begin_ + kMaxMessageBytes; at > limit + kMaxExcess) {
      buffer_.erase(limit, at - kLookAhead - limit);
      at = limit + kLookAhead;
    }
    if (found == nullptr && !read_more()) return std::string::npos;
  }
}

std::string MessageSplitter::take(std::size_t end) {
  std::string message = buffer_.substr(begin_, std::min(end - begin_, kMaxMessageBytes));
  begin_ = end;
  if (begin_ > buffer_.size() / 2) buffer_.erase(0, std::exchange(begin_, 0));
  return message;
}

std::optional<std::string> MessageSplitter::next() {
  if (done_) return std::nullopt;
  if (!started_) start();
  if (format_ == Format::message) {
    fill(begin_ + kMaxMessageBytes);
  } else if (const std::size_t end = find_separator(); end != std::string::npos) {
    return take(end);
  }
  done_ = true;
  buffer_.erase(0, begin_);
  buffer_.resize(std::min(buffer_.size(), kMaxMessageBytes));
  return std::move(buffer_);
}

}  // namespace thresher
