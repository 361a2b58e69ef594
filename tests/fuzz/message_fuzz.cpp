// Any bytes give a message with valid text, a digest, words and features.
#include <cassert>
#include <cstdint>

#include "core/features/extract.hpp"
#include "core/mail/digest.hpp"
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
  assert(parse_headers(bytes).headers == message.headers);
  looks_like_mail(bytes);
  arrival_time(message);
  digest_of(message, HashKey{});
  extract_features(message, {.authserv_id = "mx"});
}

}  // namespace
}  // namespace thresher

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  thresher::check_message(bytes);
  thresher::check_message("Content-Type: text/html\n\n" + std::string(bytes));
  return 0;
}
