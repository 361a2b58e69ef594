#include "mailbox/imap/response.hpp"

#include <charconv>

#include "core/error.hpp"
#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

using TokenKind = ImapToken::Kind;

Error oversized_response() {
  return {Fault::bad_data, "IMAP: the server's response is too large"};
}

// Takes the "{12}" off the end of a line.
std::optional<std::uint64_t> take_literal_size(std::string& line) {
  const std::size_t open = line.rfind('{');
  if (!line.ends_with('}') || open == std::string::npos) return std::nullopt;
  const auto size = imap_number(std::string_view(line).substr(open + 1, line.size() - open - 2));
  if (size) line.resize(open);
  return size;
}

std::string take_quoted(std::string_view line, std::size_t& at) {
  std::string text;
  for (++at; at < line.size() && line[at] != '"'; ++at) {
    if (line[at] == '\\' && at + 1 < line.size()) ++at;
    text += line[at];
  }
  ++at;
  return text;
}

bool ends_in_free_text(const ImapResponse& start) {
  return start.tokens.size() == 2 &&
         (start.has(1, "ok") || start.has(1, "no") || start.has(1, "bad") || start.has(1, "bye"));
}

// Returns false if the line ends in free text, in which "{12}" does not announce a literal.
bool add_tokens(std::string_view line, std::size_t& depth, ImapResponse& response) {
  for (std::size_t at = 0; at < line.size();) {
    if (response.tokens.size() >= ImapReader::kMostTokens) throw oversized_response();
    if (line[at] == ' ' || line[at] == ')') {
      if (line[at++] == ')' && depth > 0) --depth;
    } else if (line[at] == '(') {
      response.tokens.push_back({TokenKind::list, depth++});
      ++at;
    } else if (line[at] == '"') {
      response.tokens.push_back({TokenKind::string, depth, take_quoted(line, at)});
    } else {
      const std::size_t end = std::min(line.find_first_of(" ()", at), line.size());
      response.tokens.push_back({TokenKind::atom, depth, std::string(line.substr(at, end - at))});
      at = end;
      if (ends_in_free_text(response)) {
        response.tokens.push_back({TokenKind::string, depth, std::string(ascii::trim(line.substr(at)))});
        return false;
      }
    }
  }
  return true;
}

}  // namespace

std::optional<std::uint64_t> imap_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  return failure == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string_view ImapResponse::text(std::size_t index) const {
  return index < tokens.size() ? tokens[index].text : std::string_view();
}

bool ImapResponse::has(std::size_t index, std::string_view atom) const {
  return index < tokens.size() && tokens[index].kind == TokenKind::atom && ascii::equals(text(index), atom);
}

std::optional<std::size_t> ImapResponse::value_of(std::string_view name) const {
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (tokens[i].kind == TokenKind::atom && tokens[i].depth == 1 && ascii::starts_with(text(i), name))
      return i + 1;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ImapResponse::number_of(std::string_view name) const {
  const auto index = value_of(name);
  return index ? imap_number(text(*index)) : std::nullopt;
}

std::vector<std::string> ImapResponse::list_at(std::size_t index) const {
  std::vector<std::string> items;
  for (std::size_t i = index + 1; i < tokens.size() && tokens[i].depth > tokens[index].depth; ++i) {
    items.push_back(tokens[i].text);
  }
  return items;
}

std::string ImapReader::take_line() {
  std::size_t end = 0;
  for (std::size_t searched = 0; (end = pending_.find('\n', searched)) == std::string::npos;
       receive_(pending_)) {
    searched = pending_.size();
    if (searched > kLongestLine) throw oversized_response();
  }
  return std::string(ascii::trim_end(take_bytes(end + 1)));
}

std::string ImapReader::take_bytes(std::size_t size) {
  while (pending_.size() < size) receive_(pending_);
  std::string bytes = pending_.substr(0, size);
  pending_.erase(0, size);
  if (pending_.capacity() > kLongestLine) pending_.shrink_to_fit();
  return bytes;
}

ImapResponse ImapReader::next() {
  ImapResponse response;
  std::size_t room = kMaxMessageBytes + 2 * kLongestLine;
  const auto spend = [&](std::uint64_t bytes) {
    if (bytes > room || response.tokens.size() >= kMostTokens) throw oversized_response();
    room -= bytes;
  };
  for (std::size_t depth = 0;;) {
    std::string line = take_line();
    spend(line.size());
    const auto literal = take_literal_size(line);
    if (!add_tokens(line, depth, response) || !literal) return response;
    spend(*literal);
    response.tokens.push_back({TokenKind::string, depth, take_bytes(*literal)});
  }
}

}  // namespace thresher
