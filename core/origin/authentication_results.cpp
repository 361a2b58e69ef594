#include "core/origin/authentication_results.hpp"

#include <algorithm>
#include <iterator>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

constexpr std::size_t kMaxResults = 32;
constexpr std::size_t kMaxProperties = 16;

// Reads words and "name=value" pairs. Comments and quoted strings can hold any sign, and senders choose some
// of their text.
class PairScanner {
 public:
  explicit PairScanner(std::string_view text) : rest_(text) {}

  // The pairs up to the next semicolon, which is taken too. A lone word is a pair without a value.
  std::vector<Property> take_clause() {
    std::vector<Property> pairs;
    while (!at_end() && !take(';')) {
      Property pair{.name = take_word("=")};
      if (take('=')) pair.value = take_word("");
      if (pairs.size() < kMaxProperties) pairs.push_back(std::move(pair));
    }
    return pairs;
  }

  bool at_end() {
    skip_blanks_and_comments();
    return rest_.empty();
  }

 private:
  char take_byte() {
    const char byte = rest_.front();
    rest_.remove_prefix(1);
    return byte;
  }

  bool take(char sign) {
    if (at_end() || rest_.front() != sign) return false;
    take_byte();
    return true;
  }

  void skip_blanks_and_comments() {
    std::size_t depth = 0;
    while (!rest_.empty() && (depth > 0 || rest_.front() == '(' || ascii::is_blank(rest_.front()))) {
      const char byte = take_byte();
      if (byte == '\\' && !rest_.empty()) take_byte();
      if (byte == '(') ++depth;
      if (byte == ')') --depth;
    }
  }

  std::string take_word(std::string_view more_endings) {
    skip_blanks_and_comments();
    const auto ends_word = [&](char c) {
      return c == ';' || c == '(' || ascii::is_blank(c) || more_endings.find(c) != std::string_view::npos;
    };
    std::string word;
    bool is_quoted = false;
    while (!rest_.empty() && (is_quoted || !ends_word(rest_.front()))) {
      const char byte = take_byte();
      if (byte == '"') {
        is_quoted = !is_quoted;
      } else {
        word += ascii::lower(byte == '\\' && !rest_.empty() ? take_byte() : byte);
      }
    }
    return word;
  }

  std::string_view rest_;
};

std::string before_slash(const std::string& text) {
  return text.substr(0, text.find('/'));
}

}  // namespace

std::string_view CheckResult::property(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found == properties.end() ? std::string_view() : found->value;
}

AuthenticationResults parse_authentication_results(std::string_view value) {
  PairScanner scanner(value);
  AuthenticationResults header;
  if (const auto first = scanner.take_clause(); !first.empty())
    header.authserv_id = before_slash(first[0].name);
  while (!scanner.at_end() && header.results.size() < kMaxResults) {
    std::vector<Property> pairs = scanner.take_clause();
    if (pairs.empty()) continue;
    // A method may have a version, and blanks may stand around the slash before it.
    const auto outcome =
        std::ranges::find_if(pairs, [](const Property& pair) { return !pair.value.empty(); });
    if (outcome == pairs.end()) continue;
    header.results.push_back({before_slash(pairs.front().name), outcome->value, {outcome + 1, pairs.end()}});
  }
  return header;
}

CheckResult parse_received_spf(std::string_view value) {
  PairScanner scanner(value);
  CheckResult check{.method = "spf"};
  while (!scanner.at_end() && check.properties.size() < kMaxProperties) {
    std::ranges::move(scanner.take_clause(), std::back_inserter(check.properties));
  }
  if (!check.properties.empty()) check.result = check.properties.front().name;
  return check;
}

}  // namespace thresher
