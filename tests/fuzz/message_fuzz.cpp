// Any bytes give a message with valid text, a digest, words and features.
#include <cassert>
#include <cstdint>

#include "core/features/extract.hpp"
#include "core/feedback/delivery.hpp"
#include "core/feedback/forwards.hpp"
#include "core/mail/authors.hpp"
#include "core/mail/broken_lines.hpp"
#include "core/mail/digest.hpp"
#include "core/mail/enclosures.hpp"
#include "core/sent/citations.hpp"
#include "core/sent/sent_mail.hpp"
#include "core/text/charset.hpp"
#include "core/text/words.hpp"

namespace thresher {
namespace {

void check_text(std::string_view text) {
  assert(Charset("utf-8").to_utf8(std::string(text)) == text);
  assert(text.find('\0') == std::string_view::npos);
}

void check_words(std::string_view text) {
  WordSplitter words(text);
  while (const auto word = words.next()) {
    assert(!word->text.empty() && word->text.size() <= kMaxWordBytes);
    check_text(word->text);
  }
}

void check_forward(const Message& message, std::string_view bytes) {
  const ReportSettings settings{.spam = {"spam@example.org"}};
  for (const std::string& original : originals_in(bytes, settings).messages)
    assert(original.size() <= bytes.size());
  assert(inside_report_safe(message, bytes).value_or("").size() <= bytes.size());
  forward_kind(message, bytes, Proof::proven, settings, {});
}

void check_message(std::string_view bytes) {
  const Message message = parse_message(bytes);
  for (const auto* text : {&message.text, &message.hidden_text, &message.other_text}) check_text(*text);
  for (const Header& header : message.headers) check_text(header.value);
  for (const Part& part : message.parts) check_text(part.file_name);
  for (const std::string& attribute : message.markup.attributes) check_text(attribute);
  for (const Link& link : message.links) {
    for (const auto* text : {&link.url, &link.host, &link.text}) check_text(*text);
  }
  check_text(sender_address(message));
  check_words(bytes);
  // Only the whole parser undoes the server's changes that X-Thresher tells of.
  const Message head = parse_headers(bytes);
  assert(head.headers == message.headers || !head.header("x-thresher").empty());
  looks_like_mail(bytes);
  arrival_time(message);
  digest_of(message, HashKey{});
  extract_features(message, {.authserv_id = "mx"});
  citations_in(message, bytes, /*has_null_sender=*/true);
  mail_in_sent_folder(bytes, "ann", {}, Time());
  authors_of(bytes);
  delivery_of(message, HashKey{});
  check_forward(message, bytes);
}

// Mutations seldom make a line long enough for a server to break it, so each ~ stands for half of one.
void check_long_lines(std::string_view bytes) {
  std::string stretched;
  for (const char byte : bytes.substr(0, 64)) stretched.append(byte == '~' ? 499 : 1, byte);
  assert(join_broken_lines(stretched, stretched.size()).value_or("").size() <= stretched.size());
  assert(join_converted_lines(stretched).size() <= stretched.size());
}

}  // namespace
}  // namespace thresher

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  thresher::check_message(bytes);
  thresher::check_message("Content-Type: text/html\n\n" + std::string(bytes));
  thresher::check_long_lines(bytes);
  return 0;
}
