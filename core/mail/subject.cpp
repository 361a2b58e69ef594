#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

// "spam", "possible spam", "spam?", "spam 7.5", "spam: high"; but not the name of a list, as "spam-l".
bool is_spam_label(std::string_view label) {
  bool has_verdict = false;
  for (std::size_t at = 0; at < label.size(); ++at) {
    const std::size_t end = ascii::skip(label, at, ascii::is_letter);
    const std::string word = ascii::lower(label.substr(at, end - at));
    at = end;
    if (word == "spam" || word == "junk") {
      has_verdict = true;
    } else if (!word.empty()) {
      constexpr std::string_view kQualifiers =
          " possible possibly probable probably likely suspect suspected potential maybe definitely high "
          "medium low score ";
      if (kQualifiers.find(' ' + word + ' ') == std::string_view::npos) return false;
    }
  }
  return has_verdict;
}

// The length of the tag that `subject` begins with, or 0.
std::size_t tag_length(std::string_view subject) {
  constexpr std::size_t kMaxTagBytes = 64;
  subject = subject.substr(0, kMaxTagBytes);
  if (subject.starts_with("SPAM:")) return subject.find(':') + 1;
  const std::size_t kind = std::string_view("[{(<*").find(subject.empty() ? ' ' : subject.front());
  if (kind == std::string_view::npos) return 0;
  const char closer = "]})>*"[kind];
  const std::size_t openers = subject.find_first_not_of(subject.front());
  const std::size_t close = subject.find(closer, openers);
  if (close == std::string_view::npos || !is_spam_label(subject.substr(openers, close - openers))) return 0;
  return ascii::skip(subject.substr(0, close + openers), close, [&](char c) { return c == closer; });
}

}  // namespace

std::string_view untagged_subject(const Message& message) {
  std::string_view subject = message.header("subject");
  while (const std::size_t length = tag_length(subject)) subject = ascii::trim(subject.substr(length));
  return subject;
}

}  // namespace thresher
