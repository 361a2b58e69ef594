#include "core/origin/echoed_text.hpp"

#include <algorithm>

#include "core/text/ascii.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

bool is_results_syntax(char c) {
  return ascii::is_blank(c) || std::string_view(";()\"\\").find(c) != std::string_view::npos;
}

// rspamd quotes an address, but puts it into a comment too. OpenDMARC copies all that follows the first "@".
bool sender_may_inject(std::string_view sender) {
  const std::string_view domain = sender.substr(ascii::find_or_end(sender, '@'));
  return sender.find_first_of(";()") != std::string_view::npos || std::ranges::count(domain, '@') > 1 ||
         std::ranges::any_of(domain, is_results_syntax);
}

// In its Received header, Postfix replaces each of these signs with "?".
bool helo_may_inject(std::string_view helo) {
  return helo.find_first_of("<>@?") != std::string_view::npos || std::ranges::any_of(helo, is_results_syntax);
}

// OpenDKIM decodes the quoted-printable of a tag before it copies it.
bool tag_may_inject(std::string_view value) {
  for (std::size_t at = 0; at + 2 < value.size(); ++at) {
    if (value[at] != '=') continue;
    const int high = ascii::hex_value(value[at + 1]);
    const int low = ascii::hex_value(value[at + 2]);
    if (high >= 0 && low >= 0 && is_results_syntax(static_cast<char>(high * 16 + low))) return true;
  }
  return std::ranges::any_of(value, is_results_syntax);
}

bool signature_may_inject(const Header& header) {
  if (header.name != "dkim-signature") return false;
  return std::ranges::any_of(split(header.value, ";"), [](std::string_view tag) {
    const std::size_t equals = tag.find('=');
    if (equals == std::string_view::npos) return false;
    const std::string name = ascii::lower(ascii::trim(tag.substr(0, equals)));
    return (name == "d" || name == "i" || name == "s") && tag_may_inject(ascii::trim(tag.substr(equals + 1)));
  });
}

}  // namespace

bool may_inject_results(const Trace& trace) {
  if (const auto& sender = trace.envelope_sender) {
    const bool spf_checks_helo = sender->find('@') == std::string::npos;
    if (sender_may_inject(*sender) || (spf_checks_helo && helo_may_inject(trace.client.helo))) return true;
  }
  return std::ranges::any_of(trace.headers, signature_may_inject);
}

}  // namespace thresher
