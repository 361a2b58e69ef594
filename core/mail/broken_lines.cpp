#include "core/mail/broken_lines.hpp"

#include <algorithm>

#include "core/text/lines.hpp"

namespace thresher {
namespace {

constexpr std::size_t kPostfixLineLimit = 998;
constexpr std::size_t kSendmailBufferBytes = 2048;
// Sendmail's limit is 990, but it counts the dot that it doubles at the start of a line.
constexpr std::size_t kLongestSafeLine = 988;

std::string_view without_line_end(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

// What the sender wrote of a line, if a server has broken it off. Sendmail's pieces vary in length.
std::optional<std::string_view> before_break(std::string_view line, std::size_t limit) {
  if (limit != kPostfixLineLimit && line.size() > kLongestSafeLine && line.ends_with('!')) {
    return line.substr(0, line.size() - 1);
  }
  return line.size() == limit ? std::optional(line) : std::nullopt;
}

}  // namespace

std::optional<std::size_t> longest_breakable_line(std::string_view bytes) {
  std::size_t longest = kLongestSafeLine;
  while (bytes.size() > longest) {
    // Skips all the lines that end within reach, so that most of a large attachment is never read.
    if (const std::size_t end = bytes.rfind('\n', longest); end != std::string_view::npos) {
      bytes.remove_prefix(end + 1);
    } else {
      longest = std::max(longest, without_line_end(take_line(bytes)).size());
    }
  }
  return longest > kLongestSafeLine ? std::optional(longest) : std::nullopt;
}

std::optional<std::string> join_broken_lines(std::string_view bytes, std::size_t longest_before) {
  // The pieces are now the longest lines, so their length is the server's limit.
  const auto limit = longest_breakable_line(bytes);
  if (!limit || *limit >= longest_before) return std::nullopt;
  std::string joined;
  joined.reserve(bytes.size());
  for (std::size_t added_space = 0; !bytes.empty();) {
    const std::string_view line = take_line(bytes);
    const std::string_view piece = without_line_end(line);
    const auto kept = bytes.starts_with(' ') ? before_break(piece, *limit) : std::nullopt;
    joined += kept.value_or(line).substr(added_space);
    added_space = kept ? 1 : 0;
  }
  return joined;
}

std::string join_converted_lines(std::string_view text) {
  std::string joined;
  joined.reserve(text.size());
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    const std::string_view piece = without_line_end(line);
    joined += piece.size() == kSendmailBufferBytes ? piece : line;
  }
  return joined;
}

}  // namespace thresher
