#include "core/origin/received.hpp"

#include <utility>

#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

// A server says all that we need within this many bytes, even about a client with the longest names.
constexpr std::size_t kMaxReceivedBytes = 4096;

std::string_view word_after(std::string_view text, std::string_view keyword) {
  const std::size_t at = text.find(keyword);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + keyword.size());
  return text.substr(0, text.find_first_of(" ;"));
}

// Sendmail may put a user and "@" before the name or the address, and Exim a port after the address.
std::string_view host_in(std::string_view word) {
  word.remove_prefix(word.rfind('@') + 1);
  return word.starts_with('[') ? word.substr(0, word.find(']') + 1) : word;
}

bool says(std::string_view text, std::string_view phrase) {
  return text.find(phrase) != std::string_view::npos;
}

}  // namespace

Received::Received(std::string_view value) : whole(value.substr(0, kMaxReceivedBytes)) {
  constexpr std::string_view kFrom = "from ";
  std::string_view rest = whole;
  if (ascii::starts_with(rest, kFrom)) {
    // The search starts after the first word, which is the client's choice and may be "by".
    const std::size_t end = rest.find(" by ", ascii::find_or_end(rest, ' ', kFrom.size()));
    from = rest.substr(0, end).substr(kFrom.size());
    rest.remove_prefix(kFrom.size() + from.size());
  }
  by = word_after(rest, "by ");
  protocol = word_after(rest, " with ");
}

// Postfix, Sendmail:  helo (name [address])
// Exchange:           helo (address)
// Exim:               name ([address] helo=helo), or [address] (helo=helo)
// qmail:              name (HELO helo) (address)
Client Received::client() const {
  const std::string_view first = from.substr(0, from.find(' '));
  Client client{.helo = std::string(first)};
  bool starts_with_name = says(whole.substr(from.size()), "(Exim ");
  std::string_view previous;
  for (const std::string_view word : split(from.substr(first.size()), " ()")) {
    const std::string_view before = std::exchange(previous, host_in(word));
    if (before == "HELO" || word.starts_with("helo=")) {
      client.helo = word.substr(word.find('=') + 1);
      starts_with_name = true;
    } else if (!client.address) {
      client.address = parse_ip_address(host_in(word));
      if (client.address && !says(from, "(may be forged)")) client.name = before;
    }
  }
  if (starts_with_name) client.name = first;
  if (starts_with_name && !client.address) client.address = parse_ip_address(host_in(first));
  client.uses_tls = ascii::find(protocol, "mtps") != std::string_view::npos || says(whole, "(version=TLS");
  return client;
}

bool Received::is_delivery() const {
  return ascii::find(protocol, "lmtp") != std::string_view::npos || ascii::starts_with(protocol, "pop") ||
         ascii::starts_with(protocol, "imap");
}

}  // namespace thresher
