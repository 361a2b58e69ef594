#include <utility>

#include "core/mail/message.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

// The position of the quote or parenthesis that closes the one at `at`. If there is none, returns `at` and
// sets `unclosed`, after which it searches no more, to keep the time linear.
std::size_t find_closer(std::string_view value, std::size_t at, bool& unclosed) {
  const bool comment = value[at] == '(';
  std::size_t depth = 1;
  for (std::size_t i = at + 1; !unclosed && i < value.size(); ++i) {
    if (value[i] == '\\') {
      ++i;
    } else if (comment && value[i] == '(') {
      ++depth;
    } else if (value[i] == (comment ? ')' : '"') && --depth == 0) {
      return i;
    }
  }
  unclosed = true;
  return at;
}

struct Address {
  std::string_view text;
  bool bracketed = false;
};

std::vector<Address> read_addresses(std::string_view value) {
  std::vector<Address> addresses;
  std::string_view address;  // Of the current mailbox. One in angle brackets wins over a bare one.
  bool bracketed = false;
  bool unclosed = false;
  const auto end_mailbox = [&] {
    if (!address.empty()) addresses.push_back({std::exchange(address, {}), bracketed});
    bracketed = false;
  };
  const auto in_atom = [](char c) {
    return std::string_view(" \t\r\n\"(),;:<>").find(c) == std::string_view::npos;
  };
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char c = value[at];
    if (c == ',' || c == ';') {
      end_mailbox();
    } else if (c == '<') {
      const std::size_t end = ascii::skip(value, at + 1, [](char d) { return d != '>' && d != '<'; });
      address = ascii::trim(value.substr(at + 1, end - at - 1));
      if (address.starts_with('@')) address.remove_prefix(address.find(':') + 1);  // A source route.
      bracketed = true;
      at = end - 1;
    } else if (c == '(') {
      at = find_closer(value, at, unclosed);
    } else if (c == '"' || in_atom(c)) {
      const std::size_t rest = c == '"' ? find_closer(value, at, unclosed) + 1 : at;
      const std::size_t end = ascii::skip(value, rest, in_atom);
      const bool has_at_sign = value.substr(rest, end - rest).find('@') != std::string_view::npos;
      if (has_at_sign && !bracketed) address = value.substr(at, end - at);
      at = end - 1;
    }
  }
  end_mailbox();
  return addresses;
}

}  // namespace

std::vector<std::string> addresses_in(std::string_view value) {
  std::vector<std::string> addresses;
  for (const Address& address : read_addresses(value)) addresses.push_back(ascii::lower(address.text));
  return addresses;
}

std::string_view display_name_in(std::string_view value) {
  std::string_view name = ascii::trim(value.substr(0, value.rfind('<')));
  if (const std::size_t comment = name.find(" (");
      name == value && name.ends_with(')') && comment < name.size())
    name = name.substr(comment + 2, name.size() - comment - 3);
  const bool is_quoted = name.starts_with('"') && name.find('"', 1) == name.size() - 1;
  return is_quoted ? name.substr(1, name.size() - 2) : name;
}

std::string sender_address(const Message& message) {
  // A decoded display name can hold commas, quotes and whole addresses. The true address comes after it.
  std::string_view from = message.header("from");
  if (from.ends_with('>') && from.find('<') != std::string_view::npos) from.remove_prefix(from.rfind('<'));
  const std::vector<Address> addresses = read_addresses(from);
  const auto last = std::ranges::find(addresses.rbegin(), addresses.rend(), true, &Address::bracketed);
  if (last != addresses.rend()) return ascii::lower(last->text);
  return addresses.empty() ? std::string() : ascii::lower(addresses.front().text);
}

}  // namespace thresher
