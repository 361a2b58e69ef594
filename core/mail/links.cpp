#include "core/mail/links.hpp"

#include "core/mail/limits.hpp"
#include "core/mail/transfer_encoding.hpp"
#include "core/text/ascii.hpp"
#include "core/text/charset.hpp"
#include "core/text/printable.hpp"

namespace thresher {
namespace {

bool is_slash(char c) {
  return c == '/' || c == '\\';
}

// Where the part of a URL that holds its host begins, as a browser finds it; or the end.
std::size_t authority_start(std::string_view url) {
  if (ascii::starts_with(url, "www.")) return 0;
  const std::size_t colon = ascii::skip(url, 0, ascii::is_letter);
  if (colon == 0) return url.starts_with("//") ? ascii::skip(url, 0, is_slash) : url.size();
  if (!url.substr(colon).starts_with(':')) return url.size();
  const bool web = ascii::starts_with(url, "http:") || ascii::starts_with(url, "https:");
  return web || url.substr(colon).starts_with("://") ? ascii::skip(url, colon + 1, is_slash) : url.size();
}

bool is_in_written_url(char c) {
  return c > ' ' && c <= '~' && c != '<' && c != '>' && c != '"';
}

}  // namespace

std::string host_of(std::string_view url) {
  url = ascii::trim(url);
  std::string unbroken;  // Browsers drop tabs and line ends anywhere in a URL.
  if (url.find('\n') != std::string_view::npos || url.find('\t') != std::string_view::npos) {
    unbroken = url;
    std::erase_if(unbroken, [](char c) { return c == '\n' || c == '\t'; });
    url = unbroken;
  }
  const std::size_t start = authority_start(url);
  const std::size_t end =
      ascii::skip(url, start, [](char c) { return !is_slash(c) && c != '?' && c != '#'; });
  std::string_view host = url.substr(start, end - start);
  if (host.find('@') != std::string_view::npos) host.remove_prefix(host.rfind('@') + 1);
  host =
      host.substr(0, host.starts_with('[') ? host.find(']') + 1 : std::min(host.find(':'), host.find(' ')));
  std::string decoded;
  decode_hex_escapes(host, '%', decoded);
  std::erase_if(decoded, [](char c) { return ascii::is_blank(c); });
  if (decoded.ends_with('.')) decoded.pop_back();
  if (!ascii::is_7bit(decoded)) decoded = Charset("utf-8").to_utf8(std::move(decoded));
  return ascii::lower(first_bytes(decoded, kMaxLabelLength));
}

bool add_link(Message& message, Link::Kind kind, std::string_view url) {
  if (message.links.size() == kMaxLinks) {
    message.note(Defect::too_many_links);
    return false;
  }
  message.links.push_back({kind, std::string(first_bytes(ascii::trim(url), kMaxLabelLength)), host_of(url)});
  return true;
}

void add_written_links(Message& message) {
  const std::string_view text = message.text;
  std::size_t scheme = text.find("://");
  std::size_t www = text.find("www.");
  for (std::size_t done = 0; std::min(scheme, www) != std::string_view::npos;) {
    const std::size_t found = std::min(scheme, www);
    std::size_t start = found;
    while (start > done && ascii::is_letter(text[start - 1])) --start;
    done = ascii::skip(text, found, is_in_written_url);
    std::string_view url = text.substr(start, done - start);
    url = url.substr(0, url.find_last_not_of(".,;:!?)]'") + 1);
    if (authority_start(url) < url.size() && !add_link(message, Link::Kind::written, url)) return;
    if (scheme < done) scheme = text.find("://", done);
    if (www < done) www = text.find("www.", done);
  }
}

}  // namespace thresher
