#include "core/text/own_text.hpp"

#include <algorithm>
#include <initializer_list>

#include "core/text/ascii.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

// A line of dashes with more bytes than this after it is part of the message, and starts no footer.
constexpr std::size_t kLongestFooter = 800;
constexpr std::size_t kShortestRule = 20;
constexpr std::size_t kLongestIntroduction = 250;

bool starts_with_any(std::string_view line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return ascii::starts_with(line, start); });
}

bool is_quoted(std::string_view line) {
  return line.starts_with('>');
}

// "On Monday, Pat <pat@example.org> wrote:"
bool is_attribution(std::string_view line) {
  if (!line.ends_with(':') || line.size() > kLongestIntroduction) return false;
  const auto ends = {"wrote:", "écrit :", "écrit\u00A0:", "escribió:", "escreveu:", "ha scritto:", ">:"};
  return std::ranges::any_of(ends, [&](std::string_view end) { return line.ends_with(end); });
}

bool starts_earlier_message(std::string_view line, std::string_view rest) {
  if (line.starts_with("--")) {
    line.remove_prefix(ascii::skip(line, 0, [](char c) { return c == '-' || c == ' '; }));
    return starts_with_any(line, {"original message", "forwarded", "ursprüngliche nachricht",
                                  "message d'origine", "mensaje original"});
  }
  return starts_with_any(line, {"from:", "von:", "de:", "de :"}) &&
         starts_with_any(rest, {"sent:", "date:", "to:", "gesendet:", "envoyé", "enviado"});
}

bool starts_footer(std::string_view line, std::string_view rest) {
  if (line == "--" || line.starts_with("-----BEGIN PGP SIGNATURE")) return true;
  if (rest.size() > kLongestFooter) return false;
  return ascii::skip(line, 0, [](char c) { return c == '-' || c == '_'; }) >= kShortestRule ||
         line.starts_with("Sent from my ");
}

}  // namespace

std::string own_text(std::string_view text, std::size_t max_bytes) {
  std::string own;
  own.reserve(std::min(text.size() + 1, max_bytes + 1));
  bool at_start = true;
  while (!text.empty() && own.size() < max_bytes) {
    const std::size_t end = ascii::find_or_end(text, '\n');
    const std::string_view line = ascii::trim(text.substr(0, end));
    text.remove_prefix(ascii::skip(text, end, ascii::is_blank));
    if (starts_earlier_message(line, text) || (!at_start && starts_footer(line, text))) break;
    at_start = false;
    if (is_quoted(line)) continue;
    if (is_quoted(text) && line.ends_with(':') && line.size() <= kLongestIntroduction) continue;
    // HTML mail quotes without marks, so all that follows is taken for the quotation.
    if (is_attribution(line)) break;
    own.append(first_bytes(line, max_bytes - own.size())).push_back('\n');
  }
  if (!own.empty()) own.pop_back();
  return own;
}

}  // namespace thresher
