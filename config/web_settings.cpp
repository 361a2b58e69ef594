#include "config/web_settings.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text/ascii.hpp"

namespace thresher {
namespace {

std::optional<SocketAddress> parse_web_address(const std::string& text) {
  const std::string word = ascii::lower(text);
  if (word == "off" || word == "false" || word == "no") return std::nullopt;
  const auto refusal = [&] {
    return Error(Fault::config, "expected HOST:PORT, PORT or off, not \"" + text + "\"");
  };
  if (word.find('/') != std::string::npos) throw refusal();
  try {
    return parse_socket_address(word.starts_with("inet:") || word.starts_with("inet6:") ? text
                                                                                        : "inet:" + text);
  } catch (const Error&) {
    throw refusal();
  }
}

void require_bare_host_name(const std::string& name) {
  const auto is_allowed = [](char c) { return ascii::is_alnum(c) || c == '.' || c == '-' || c == '_'; };
  if (name.empty() || !std::ranges::all_of(name, is_allowed)) {
    throw Error(Fault::config, "expected a host name without scheme or port, not \"" + name + "\"");
  }
}

}  // namespace

std::optional<SocketAddress> WebSettings::address() const {
  return parse_web_address(listen);
}

std::vector<Setting> settings_table(WebSettings& web) {
  return {
      text_setting("web.listen", web.listen,
                   "Where the web page, its API, /metrics and /healthz are served: HOST:PORT, or off. There "
                   "is no TLS, so keep it on loopback and reach it through SSH or a proxy.",
                   parse_web_address),
      list_setting("web.hosts", web.hosts,
                   "The host names by which browsers and Prometheus reach the web server, beside localhost "
                   "and IP addresses. Requests for other names are refused, against DNS rebinding.",
                   require_bare_host_name),
      as_path(text_setting("web.token_file", web.token_file,
                           "A file that holds a lasting token, for scripts on other hosts. Unless set, the "
                           "daemon makes a new token at every start."))};
}

}  // namespace thresher
