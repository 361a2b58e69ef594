#include <optional>

#include "core/error.hpp"
#include "daemon/component.hpp"
#include "daemon/http/routes.hpp"
#include "daemon/http/server.hpp"
#include "daemon/http/token.hpp"

namespace thresher {
namespace {

constexpr std::chrono::seconds kPauseBetweenTries{2};

/// The web page, its API, /metrics and /healthz. No failure here stops the daemon: while the port is
/// taken, that is logged and reported, and it keeps trying.
///
/// A page that is left open sends its token to whichever program holds the port. The daemon therefore makes a
/// new token each time that it starts to listen.
class Web final : public Component {
 public:
  explicit Web(const DaemonContext& context) : context_(context) {
    try {
      follow_settings();
    } catch (const std::exception&) {
      // The polling thread meets the same failure at once, and logs it.
    }
    poller_.emplace("serving the web page", kPauseBetweenTries, [this] { follow_settings(); });
  }

  void check(const Settings& next) const override {
    if (!next.web.token_file.empty()) read_token(next.web.token_file);
  }

  void reloaded() override { poller_->hurry(); }

  /// Adds `web`, with `url` only while this daemon listens there and its token is in the file.
  void report(Json& status) const override {
    const auto [url, problem] = state_.get();
    status["web"] = {{"url", text_or_null(url)}, {"problem", text_or_null(problem)}};
  }

 private:
  struct State {
    std::string url;
    std::string problem;
  };

  void follow_settings() {
    try {
      listen(*context_.filter.settings());
      state_.exchange({.url = server_ ? server_->url() : ""});
    } catch (const std::exception& error) {
      state_.exchange({.problem = cause_of(error)});
      throw;
    }
  }

  void listen(const Settings& settings) {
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

  const DaemonContext& context_;
  Guarded<State> state_;
  Guarded<std::string> token_;
  std::string random_token_;
  std::string saved_token_;
  std::optional<SocketAddress> address_;
  std::optional<HttpServer> server_;
  std::optional<Periodic> poller_;
};

}  // namespace

std::unique_ptr<Component> start_web(const DaemonContext& context) {
  return std::make_unique<Web>(context);
}

}  // namespace thresher
