#include "daemon/http/web.hpp"

#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/http/token.hpp"

namespace thresher {
namespace {

constexpr std::chrono::seconds kPauseBetweenTries{2};

}  // namespace

Web::Web(const DaemonContext& context) : context_(context) {
  try {
    follow_settings();
  } catch (const std::exception&) {
    // The polling thread meets the same failure at once, and logs it.
  }
  poller_.emplace("serving the web page", kPauseBetweenTries, [this] { follow_settings(); });
}

void Web::check(const Settings& next) const {
  if (!next.web.token_file.empty()) read_token(next.web.token_file);
}

void Web::reloaded(const Settings& /*settings*/) {
  poller_->hurry();
}

void Web::report(Json& status) const {
  const auto [url, problem] = state_.get();
  status["web"] = {{"url", url.empty() ? Json() : Json(url)},
                   {"problem", problem.empty() ? Json() : Json(problem)}};
}

void Web::follow_settings() {
  try {
    listen(*context_.filter.settings());
    state_.exchange({.url = server_ ? server_->url() : ""});
  } catch (const std::exception& error) {
    state_.exchange({.problem = cause_of(error)});
    throw;
  }
}

void Web::listen(const Settings& settings) {
  if (const auto wanted = settings.web.address(); std::exchange(address_, wanted) != wanted) {
    state_.exchange({});
    server_.reset();
  }
  if (!address_) return;
  if (!server_) {
    token_.exchange(random_token_ = random_token());
    server_.emplace(*address_,
                    [this](const Request& request) { return route(context_, request, token_.get()); });
  }
  std::string token = random_token_;
  try {
    if (!settings.web.token_file.empty()) token = read_token(settings.web.token_file);
  } catch (const Error&) {
    token_.exchange({});  // Deleting the file withdraws the token.
    throw;
  }
  token_.exchange(token);
  if (token == saved_token_) return;
  save_token(token_path(settings), token);
  saved_token_ = token;
}

}  // namespace thresher
