#include "daemon/http/guard.hpp"

#include <algorithm>
#include <boost/asio/ip/address.hpp>

#include "core/text/ascii.hpp"

namespace thresher {
namespace {

std::string host_name_in(std::string_view header) {
  if (header.starts_with('[')) return std::string(header.substr(1, header.find(']') - 1));
  return ascii::lower(header.substr(0, header.find(':')));
}

bool is_ip_address(const std::string& name) {
  boost::system::error_code error;
  boost::asio::ip::make_address(name, error);
  return !error;
}

bool is_from_another_site(const Request& request) {
  // Browsers set this one themselves. It holds behind a proxy too, which may rewrite Host.
  if (!request.fetch_site.empty()) return request.fetch_site != "same-origin" && request.fetch_site != "none";
  return !request.origin.empty() && request.origin != "http://" + request.host &&
         request.origin != "https://" + request.host;
}

// Compares in constant time, so that timing does not reveal the secret.
bool is_same_secret(std::string_view given, std::string_view secret) {
  if (secret.empty() || given.size() != secret.size()) return false;
  volatile unsigned differences = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) differences = differences | (given[i] ^ secret[i]);
  return differences == 0;
}

}  // namespace

std::optional<Response> check_host(const Request& request, std::span<const std::string> hosts) {
  const std::string name = host_name_in(request.host);
  // Load balancers probe without a Host, and browsers always send one.
  if (request.host.empty() || name == "localhost" || is_ip_address(name) ||
      std::ranges::any_of(hosts, [&](const std::string& host) { return ascii::equals(host, name); })) {
    return std::nullopt;
  }
  return refusal(HttpStatus::misdirected, "this host name is not listed in web.hosts");
}

std::optional<Response> check_caller(const Request& request, std::string_view token) {
  constexpr std::string_view kScheme = "bearer ";
  if (is_from_another_site(request)) return refusal(HttpStatus::forbidden, "cross-site requests are refused");
  const std::string_view credentials = request.authorization;
  if (ascii::starts_with(credentials, kScheme) &&
      is_same_secret(ascii::trim(credentials.substr(kScheme.size())), token)) {
    return std::nullopt;
  }
  return refusal(HttpStatus::unauthorized,
                 "send \"Authorization: Bearer TOKEN\", with the token that `thresher web --token` prints");
}

}  // namespace thresher
