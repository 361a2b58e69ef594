#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "core/error.hpp"
#include "service/json.hpp"

namespace thresher {

enum class HttpStatus {
  ok = 200,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  method_not_allowed = 405,
  content_too_large = 413,
  misdirected = 421,
  unprocessable = 422,
  headers_too_large = 431,
  internal_error = 500,
  unavailable = 503,
};

/// Headers that were not sent are empty.
struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string, std::less<>> parameters;  ///< Decoded, and `printable`.
  std::string host;
  std::string origin;
  std::string fetch_site;  ///< Sec-Fetch-Site
  std::string authorization;
  std::string body;

  /// Sets `path` and `parameters` from "/path?name=value".
  void set_target(std::string_view target);
  /// From "name=value&name=value".
  void add_parameters(std::string_view query);
  /// Nothing if it is absent or empty.
  std::optional<std::string> parameter(std::string_view name) const;
};

struct Response {
  HttpStatus status = HttpStatus::ok;
  std::string_view type = "text/plain; charset=utf-8";
  std::string body;
  std::string_view allow;  ///< For `method_not_allowed`.
};

Response json_response(const Json& json);
Response refusal(HttpStatus status, std::string_view cause);
Response refusal(const Error& error);

/// The status line and headers, the protective ones included, up to the empty line.
std::string head_of(const Response& response, std::string_view reason, bool keep_alive);

/// Monitoring and the API have separate threads, so that neither waits for the other.
enum class WorkerPool { monitoring, api };

/// An accepted request whose answer takes time. Only such a request may have a body.
struct Work {
  WorkerPool pool;
  std::function<Response(const Request&)> run;
};

/// Decides on a request from its headers alone. It must never wait.
using Dispatch = std::function<std::variant<Response, Work>(const Request&)>;

}  // namespace thresher
