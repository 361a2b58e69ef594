#include "daemon/http/exchange.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/mail/transfer_encoding.hpp"
#include "core/text/printable.hpp"
#include "core/text/split.hpp"

namespace thresher {
namespace {

// Trusted Types make the browser refuse any string that a script would turn into markup.
constexpr std::string_view kProtectiveHeaders =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: same-origin\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cache-Control: no-store\r\n";

// A plus sign stays in "user=ann+lists@example.com" only if it is escaped, as in any form.
std::string form_decoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  std::string bytes;
  decode_hex_escapes(spaced, '%', bytes);
  return printable(bytes);
}

// Returns what stands before `separator`, and leaves what follows it.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

HttpStatus status_for(Fault fault) {
  switch (fault) {
    case Fault::usage:
      return HttpStatus::bad_request;
    case Fault::no_input:
      return HttpStatus::not_found;
    case Fault::bad_data:
      return HttpStatus::unprocessable;
    case Fault::internal:
      return HttpStatus::internal_error;
    default:
      return HttpStatus::unavailable;
  }
}

}  // namespace

void Request::set_target(std::string_view target) {
  path = take_until(target, '?');
  add_parameters(target);
}

void Request::add_parameters(std::string_view query) {
  for (std::string_view pair : split(query, "&")) {
    const std::string_view name = take_until(pair, '=');
    if (!name.empty()) parameters[form_decoded(name)] = form_decoded(pair);
  }
}

std::optional<std::string> Request::parameter(std::string_view name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() || found->second.empty() ? std::nullopt : std::optional(found->second);
}

Response json_response(const Json& json) {
  return {.type = "application/json", .body = to_text(json) + '\n'};
}

Response refusal(HttpStatus status, std::string_view cause) {
  Response response = json_response({{"error", cause}});
  response.status = status;
  return response;
}

Response refusal(const Error& error) {
  return refusal(status_for(error.fault()), error.what());
}

std::string head_of(const Response& response, std::string_view reason, bool keep_alive) {
  std::string head =
      fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n{}",
                  static_cast<int>(response.status), reason, response.type, response.body.size(),
                  keep_alive ? "keep-alive" : "close", kProtectiveHeaders);
  if (response.status == HttpStatus::unauthorized) head += "WWW-Authenticate: Bearer\r\n";
  if (!response.allow.empty()) head += fmt::format("Allow: {}\r\n", response.allow);
  return head + "\r\n";
}

}  // namespace thresher
