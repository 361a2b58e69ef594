#include "core/mail/message.hpp"

#include <algorithm>
#include <array>

#include "core/mail/as_received.hpp"
#include "core/mail/broken_lines.hpp"
#include "core/mail/content.hpp"
#include "core/mail/fields.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/mime.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"

namespace thresher {
namespace {

constexpr std::size_t kUsualHeaderCount = 32;

// Past the limit on headers, the first of each header that a client displays is still kept.
class ShownHeaders {
 public:
  bool is_first(std::string_view name) {
    for (std::string_view& unseen : unseen_) {
      if (!ascii::equals(name, unseen)) continue;
      unseen = {};
      return true;
    }
    return false;
  }

 private:
  std::array<std::string_view, 6> unseen_{"from", "to", "cc", "reply-to", "subject", "date"};
};

// Servers quote the client in these, or quote from them. A decoded word could rewrite the rest.
bool is_trace_header(std::string_view name) {
  return name == "received" || name == "authentication-results" || name == "received-spf" ||
         name == "return-path" || name == "dkim-signature";
}

// As in mail servers, a line that is not a header starts the body.
ContentFields take_headers(std::string_view& bytes, Message& message) {
  ContentFields content;
  ShownHeaders shown;
  bytes = without_postmark(bytes);
  std::vector<Field> fields;
  fields.reserve(kUsualHeaderCount);
  while (const auto field = take_field(bytes)) {
    content.keep_if_content_field(*field);
    if (fields.size() >= kMaxHeaders) {
      message.note(Defect::too_many_headers);
      if (!shown.is_first(field->name)) continue;
    }
    fields.push_back(*field);
  }
  const std::string charset = content.charset();
  message.headers.reserve(fields.size());
  for (const auto& [name, value] : fields) {
    std::string lowered = ascii::lower(name.substr(0, kMaxLabelLength));
    std::string text = (is_trace_header(lowered) ? unfold_field : decode_field)(value, message, charset);
    message.headers.push_back({std::move(lowered), std::move(text)});
  }
  take_blank_line(bytes);
  return content;
}

}  // namespace

std::string_view Message::header(std::string_view name) const {
  const auto found = std::ranges::find(headers, name, &Header::name);
  return found == headers.end() ? std::string_view() : found->value;
}

bool Message::has(Defect defect) const {
  return std::ranges::find(defects, defect) != defects.end();
}

void Message::note(Defect defect) {
  if (!has(defect)) defects.push_back(defect);
}

Message parse_message(std::string_view bytes) {
  Message message;
  const bool too_large = bytes.size() >= kMaxMessageBytes;
  std::string copy;
  bytes = with_line_feeds(bytes.substr(0, kMaxMessageBytes), copy);
  std::string_view body = bytes;
  ContentFields content = take_headers(body, message);
  const auto longest = longest_line_as_received(message);
  const auto joined = longest ? join_broken_lines(bytes, *longest) : std::nullopt;
  if (joined) {
    message = {};
    body = *joined;
    content = take_headers(body, message);
  }
  const std::string_view encoding = encoding_before_conversion(message);
  std::string whole_lines;
  if (encoding == "base64") body = whole_lines = join_converted_lines(body);
  if (too_large) message.note(Defect::too_large);
  read_body(content, body.substr(0, body.find_last_not_of("\r\n") + 1), message);
  if (!encoding.empty()) message.parts.front().encoding = encoding;
  remove_supplied_headers(message);
  return message;
}

Message parse_headers(std::string_view bytes) {
  Message message;
  std::string copy;
  bytes = with_line_feeds(bytes.substr(0, kMaxMessageBytes), copy);
  take_headers(bytes, message);
  return message;
}

bool looks_like_mail(std::string_view bytes) {
  constexpr std::size_t kSampled = 1024;
  constexpr std::size_t kTextBytesPerControl = 50;  // In random bytes, one in ten is a control character.
  const std::string_view sample = ascii::trim(without_postmark(bytes)).substr(0, kSampled);
  if (sample.empty()) return false;

  std::string_view rest = sample;
  while (const auto field = take_field(rest)) {
    for (const std::string_view name :
         {"from", "subject", "received", "date", "return-path", "message-id", "content-type"}) {
      if (ascii::equals(field->name, name)) return true;
    }
  }
  for (const std::string_view signature : {"-----BEGIN ", "%PDF-"}) {
    if (sample.starts_with(signature)) return false;
  }
  const std::size_t controls = sum_bytes(bytes.substr(0, kSampled), [](char c) {
    return ascii::is_blank(c) && c != ' ' && c != '\x1B' && (c < '\t' || c > '\r');
  });
  return controls * kTextBytesPerControl < sample.size();
}

}  // namespace thresher
