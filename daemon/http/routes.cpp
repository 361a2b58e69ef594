#include "daemon/http/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/ip/address.hpp>

#include "core/text/ascii.hpp"
#include "daemon/http/api.hpp"
#include "daemon/http/metrics.hpp"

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

// Each `check_` function returns the refusal, or nothing if the request may pass.

// To prevent DNS rebinding, the request must be for localhost, an IP address or one of `hosts`.
std::optional<Response> check_host(const Request& request, std::span<const std::string> hosts) {
  const std::string name = host_name_in(request.host);
  // Load balancers probe without a Host, and browsers always send one.
  if (request.host.empty() || name == "localhost" || is_ip_address(name) ||
      std::ranges::any_of(hosts, [&](const std::string& host) { return ascii::equals(host, name); })) {
    return std::nullopt;
  }
  return refusal(HttpStatus::misdirected, "this host name is not listed in web.hosts");
}

// The request must carry `token`, and must not come from another site's page. The token travels in a header
// and never in a cookie, which a browser would attach by itself and share between ports.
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

std::optional<Response> check_method(const Request& request, std::string_view method) {
  if (request.method == method || (request.method == "HEAD" && method == "GET")) return std::nullopt;
  Response response = refusal(HttpStatus::method_not_allowed, fmt::format("use {}", method));
  response.allow = method;
  return response;
}

// A misspelt "user" must not turn one person's lesson into the admin's.
std::optional<Response> check_parameters(const Request& request, const Endpoint& endpoint) {
  for (const auto& [name, value] : request.parameters) {
    if (std::ranges::find(endpoint.parameters, name) != endpoint.parameters.end()) continue;
    return refusal(HttpStatus::bad_request, fmt::format("there is no parameter \"{}\"; {} takes [{}]", name,
                                                        endpoint.path, fmt::join(endpoint.parameters, ", ")));
  }
  return std::nullopt;
}

std::variant<Response, Work> route_to_api(const DaemonContext& context, const Request& request) {
  const auto endpoint = std::ranges::find(api_endpoints(), request.path, &Endpoint::path);
  if (endpoint == api_endpoints().end()) return refusal(HttpStatus::not_found, "the API has no such path");
  if (auto refused = check_method(request, endpoint->method)) return *refused;
  if (auto refused = check_parameters(request, *endpoint)) return *refused;
  return Work{WorkerPool::api, [&context, answer = endpoint->answer](const Request& whole) {
                return json_response(answer(context, whole));
              }};
}

// /healthz needs no token, so it gives no details. The log has them.
Response health_of(const DaemonContext& context) {
  Filter& filter = context.filter;
  if (!filter.model().get()) return {.status = HttpStatus::unavailable, .body = "there is no model\n"};
  if (!filter.database_problem().empty())
    return {.status = HttpStatus::unavailable, .body = "the database fails\n"};
  // A restart would mend nothing, so the status stays 200.
  if (const auto problem = context.marking.get().problem)
    return {.body = fmt::format("marking {}; run `thresher doctor`\n", predicate_of(problem->failure))};
  return {.body = "ok\n"};
}

std::string_view media_type_of(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/html; charset=utf-8";
}

Response page_file_at(std::string_view path) {
  const auto files = page_files();
  const auto file = std::ranges::find(files, path == "/" ? "/index.html" : path, &PageFile::path);
  if (file == files.end()) return refusal(HttpStatus::not_found, "there is no such page");
  return {.type = media_type_of(file->path), .body = std::string(file->content)};
}

}  // namespace

std::variant<Response, Work> route(const DaemonContext& context, const Request& request,
                                   std::string_view token) {
  if (auto refused = check_host(request, context.filter.settings()->web.hosts)) return *refused;
  if (request.path.starts_with("/api/")) {
    if (auto refused = check_caller(request, token)) return *refused;
    return route_to_api(context, request);
  }
  if (auto refused = check_method(request, "GET")) return *refused;
  if (request.path == "/healthz") return health_of(context);
  if (request.path != "/metrics") return page_file_at(request.path);
  const UserNames names = check_caller(request, token) ? UserNames::hidden : UserNames::shown;
  return Work{WorkerPool::monitoring, [&context, names](const Request&) {
                return Response{.type = "text/plain; version=0.0.4; charset=utf-8",
                                .body = metrics_of(context, names)};
              }};
}

}  // namespace thresher
