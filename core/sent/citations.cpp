#include "core/sent/citations.hpp"

#include <algorithm>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kLongestMessageId = 250;
constexpr std::size_t kShortestQueueId = 8;
constexpr std::size_t kMostIdsInHeader = 20;
constexpr std::size_t kMostQuotedIds = 4;
constexpr std::size_t kSearchedBytesOfBounce = 128 << 10;

// Some programs leave out the angle brackets.
std::string first_id_in(std::string_view text) {
  text = ascii::trim(text.substr(0, 2 * kLongestMessageId));
  if (text.starts_with('<')) text = ascii::trim(text.substr(1));
  const std::size_t end = ascii::skip(text, 0, [](char c) { return c != '>' && !ascii::is_blank(c); });
  return ascii::lower(text.substr(0, std::min(end, kLongestMessageId)));
}

// Sendmail and Postfix write "time.queue-id@host".
void add_citation(std::vector<std::string>& ids, const std::string& id) {
  if (id.empty() || std::ranges::count(ids, id) > 0) return;
  ids.push_back(id);
  const std::string_view left = std::string_view(id).substr(0, id.find('@'));
  const std::size_t dot = ascii::skip(left, 0, ascii::is_digit);
  if (!left.substr(dot).starts_with('.')) return;
  if (std::string supplied = id_supplied_for(left.substr(dot + 1)); !supplied.empty())
    ids.push_back(std::move(supplied));
}

// The last ones are the latest messages of the thread.
void add_listed_ids(std::vector<std::string>& ids, std::string_view list) {
  if (list.find('<') == std::string_view::npos) return add_citation(ids, first_id_in(list));
  for (std::size_t count = 0; count < kMostIdsInHeader; ++count) {
    const std::size_t start = list.rfind('<');
    if (start == std::string_view::npos) return;
    add_citation(ids, first_id_in(list.substr(start)));
    list = list.substr(0, start);
  }
}

void add_quoted_ids(std::vector<std::string>& ids, std::string_view text) {
  constexpr std::string_view kLabel = "message-id:";
  text = text.substr(0, kSearchedBytesOfBounce);
  for (std::size_t count = 0; count < kMostQuotedIds;) {
    const std::size_t start = ascii::find(text, kLabel);
    if (start >= text.size()) return;
    text.remove_prefix(start + kLabel.size());
    // The label also stands in each DKIM signature's list of signed headers, and ends other headers' names.
    const std::string id = first_id_in(text);
    if (id.find('@') == std::string::npos && !ascii::trim(text.substr(0, kLongestMessageId)).starts_with('<'))
      continue;
    add_citation(ids, id);
    ++count;
  }
}

std::string_view after_headers(std::string_view bytes) {
  bytes = bytes.substr(0, 2 * kSearchedBytesOfBounce);
  return bytes.substr(std::min({bytes.find("\n\n"), bytes.find("\n\r\n"), bytes.size()}));
}

bool looks_like_bounce(const Message& message) {
  const std::string sender = sender_address(message);
  return sender.starts_with("mailer-daemon") || sender.starts_with("postmaster@") ||
         ascii::starts_with(message.header("content-type"), "multipart/report");
}

}  // namespace

Citations citations_in(const Message& message, std::string_view bytes, bool has_null_sender) {
  Citations citations;
  add_listed_ids(citations.ids, message.header("in-reply-to"));
  add_listed_ids(citations.ids, message.header("references"));
  citations.is_bounce = looks_like_bounce(message);
  if (citations.is_bounce || has_null_sender) {
    const std::size_t in_headers = citations.ids.size();
    // The decoded text lacks an attached message's headers, and the raw bytes hide encoded ones.
    add_quoted_ids(citations.ids, after_headers(bytes));
    add_quoted_ids(citations.ids, message.text);
    add_quoted_ids(citations.ids, message.other_text);
    citations.is_bounce |= citations.ids.size() > in_headers;
  }
  return citations;
}

std::string own_id_of(const Message& message) {
  return first_id_in(message.header("message-id"));
}

std::string id_supplied_for(std::string_view queue_id) {
  return queue_id.size() < kShortestQueueId ? "" : "queue id " + ascii::lower(queue_id);
}

}  // namespace thresher
