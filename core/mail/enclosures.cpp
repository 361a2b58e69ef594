#include "core/mail/enclosures.hpp"

#include <algorithm>

#include "core/mail/content.hpp"
#include "core/mail/limits.hpp"
#include "core/mail/transfer_encoding.hpp"
#include "core/text/ascii.hpp"
#include "core/text/lines.hpp"

namespace thresher {
namespace {

constexpr int kDeepestEnclosure = 4;

// A message or one of its parts.
struct MimeEntity {
  std::string_view bytes;
  std::string_view body;
  ContentFields fields;
  Part part;
};

MimeEntity entity_in(std::string_view bytes, std::string_view default_type = "text/plain") {
  MimeEntity entity{.bytes = bytes, .body = without_postmark(bytes)};
  while (const auto field = take_field(entity.body)) entity.fields.keep_if_content_field(*field);
  take_blank_line(entity.body);
  Message defects;
  entity.part = describe_part(entity.fields, default_type, defects);
  return entity;
}

std::vector<MimeEntity> parts_of(const MimeEntity& multipart) {
  const std::string delimiter = "--" + parameter_of(multipart.fields.type, "boundary");
  const std::string closing = delimiter + "--";
  const char* default_type = multipart.part.type == "multipart/digest" ? "message/rfc822" : "text/plain";
  std::vector<MimeEntity> parts;
  const char* start = nullptr;
  std::string_view rest = multipart.body;
  while (!rest.empty() && parts.size() < kMaxParts) {
    const std::string_view line = ascii::trim_end(take_line(rest));
    if (line != delimiter && line != closing) continue;
    if (start != nullptr) parts.push_back(entity_in({start, line.data()}, default_type));
    if (line == closing) return parts;
    start = rest.data();
  }
  if (start != nullptr) parts.push_back(entity_in({start, rest.data()}, default_type));
  return parts;
}

std::string decoded_body(const MimeEntity& entity) {
  const TransferEncoding encoding = transfer_encoding_named(entity.part.encoding);
  if (encoding == TransferEncoding::quoted_printable) return decode_quoted_printable(entity.body);
  if (encoding != TransferEncoding::base64) return std::string(entity.body);
  std::string bytes;
  decode_base64(entity.body, bytes);
  return bytes;
}

void collect_enclosures(const MimeEntity& entity, int depth, std::size_t& parts_left, Enclosures& found) {
  if (is_enclosed_message(entity.part)) {
    std::string bytes = decoded_body(entity);
    if (!parse_headers(bytes).headers.empty()) found.messages.push_back(std::move(bytes));
  } else if (entity.part.type.starts_with("multipart/") && depth < kDeepestEnclosure) {
    for (const MimeEntity& part : parts_of(entity)) {
      if (parts_left == 0) return;
      --parts_left;
      collect_enclosures(part, depth + 1, parts_left, found);
    }
  } else if (entity.part.type.starts_with("text/") && !entity.part.attachment) {
    found.own_text += parse_message(entity.bytes).text + '\n';
  }
}

}  // namespace

bool is_enclosed_message(const Part& part) {
  return part.type == "message/rfc822" || part.type == "message/global" ||
         (!part.type.starts_with("multipart/") && ascii::lower(part.file_name).ends_with(".eml"));
}

Enclosures enclosures_of(std::string_view bytes) {
  Enclosures found;
  std::size_t parts_left = kMaxParts;
  collect_enclosures(entity_in(bytes.substr(0, kMaxMessageBytes)), 0, parts_left, found);
  return found;
}

// With report_safe 1 the second part is message/rfc822, and with 2 it is text/plain.
std::optional<std::string> inside_report_safe(const Message& message, std::string_view bytes) {
  if (message.header("x-spam-checker-version").empty() || message.parts.size() < 3 ||
      message.parts[0].type != "multipart/mixed" || message.parts[1].type != "text/plain") {
    return std::nullopt;
  }
  const std::vector<MimeEntity> parts = parts_of(entity_in(bytes.substr(0, kMaxMessageBytes)));
  if (parts.size() != 2 || parameter_of(parts[1].fields.type, "x-spam-type") != "original")
    return std::nullopt;
  return decoded_body(parts[1]);
}

}  // namespace thresher
